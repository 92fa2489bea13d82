// An engine that uses Protobuf itself, and loads and unloads the SDK as a plug-in, twice.
// Usage: vicinity_protobuf_host LIBRARY WORLD
#include <dlfcn.h>

#include <iostream>

#include "vicinity/v1/world.pb.h"
#include "vicinity/vicinity.h"

#define FIND(name) reinterpret_cast<decltype(&(name))>(dlsym(library, #name))

namespace {

// The regions that a viewer gets, or 0.
uint32_t Play(void* library, const char* world) {
  vic_client_options options;
  FIND(vic_default_client_options)(&options, sizeof(options));
  options.world = world;
  vic_client* client = nullptr;
  if (FIND(vic_connect)(&options, &client, nullptr) != VIC_OK) return 0;
  vic_viewer viewer;
  FIND(vic_add_viewer)(client, "player", nullptr, &viewer);
  FIND(vic_move_viewer)(client, viewer, {128, 0, 128}, {0, 0, 0});
  FIND(vic_sync)(client);
  vic_stats stats = {.size = sizeof(vic_stats)};
  for (int waits = 0; waits < 600 && stats.settled == 0; ++waits) {
    const vic_event* events = nullptr;
    size_t count = 0;
    FIND(vic_wait)(client, 100);
    FIND(vic_poll)(client, &events, &count);
    FIND(vic_get_stats)(client, &stats);
  }
  FIND(vic_close)(client);
  return stats.resident_regions;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  for (int round = 0; round < 2; ++round) {
    void* library = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
    if (library == nullptr) return 1;
    vicinity::v1::Vec3 message;
    message.set_x(Play(library, argv[2]));
    if (dlclose(library) != 0) return 1;
    std::cout << message.DebugString();  // Only the full runtime has this.
  }
  return 0;
}
