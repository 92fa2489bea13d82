// Usage: vicinity_bench_game ADDRESS. Flies with the SDK's defaults, and prints the digest. Fails if a frame
// lacks the ground underfoot or at a corner of the world.
#include <iostream>

#include "bench/games/flight.h"
#include "vicinity/vicinity.hpp"

namespace vicinity::bench {
namespace {

// All slots count, as the peer's do, whether or not the flight uses them.
void* AllocateSlot(void* /*user*/, size_t bytes, size_t alignment) {
  void* memory = nullptr;
  return posix_memalign(&memory, alignment, bytes) == 0 ? std::memset(memory, 1, bytes) : nullptr;
}

void ReleaseSlot(void* /*user*/, void* memory, size_t /*bytes*/) { std::free(memory); }

bool Poll(Client& client) {
  return std::ranges::all_of(client.Poll(), [](const Event& event) {
    return event.result == VIC_OK && event.type != VIC_EVENT_OVER_BUDGET;
  });
}

bool Settle(Client& client) {
  for (; Poll(client); client.Wait(std::chrono::seconds(1))) {
    if (client.stats().settled != 0) return true;
  }
  return false;
}

bool Run(const char* address) {
  const auto client = Client::Connect({.address = address, .pool_allocator = {AllocateSlot, ReleaseSlot}});
  if (client == nullptr) return false;
  Viewer viewer = client->AddViewer();
  viewer.MoveTo({MiddleOf(kFlightStart).x, 0, MiddleOf(kFlightStart).z});
  if (!Settle(*client)) return false;
  const Terrain terrain = client->terrain().value_or(Terrain{});
  const auto loaded = [&](double x, double z) { return client->GroundAt(x, z).state <= VIC_GROUND_HOLE; };
  const auto frame = [&](Point position, Point velocity) {
    viewer.MoveTo({position.x, 0, position.z}, {velocity.x, 0, velocity.z});
    return Poll(*client) && loaded(position.x, position.z) && loaded(0, 0) && loaded(terrain.max.x, 0) &&
           loaded(0, terrain.max.z) && loaded(terrain.max.x, terrain.max.z);
  };
  if (!Fly(frame) || !Settle(*client)) return false;
  const auto size = static_cast<int>(terrain.region_size);
  std::cout << DigestOfEnd([&](int layer, int x, int z) -> const std::byte* {
    const std::optional<vic_item> item = client->FindRegion({0, x / size, z / size});
    if (!item) return nullptr;
    const vic_layer& spec = terrain.layers[layer];
    return &client->Region(*item).samples(spec)[z % size * spec.row_pitch + x % size * sizeof(Sample)];
  });
  return true;
}

}  // namespace
}  // namespace vicinity::bench

int main(int argc, char** argv) { return argc == 2 && vicinity::bench::Run(argv[1]) ? 0 : 1; }
