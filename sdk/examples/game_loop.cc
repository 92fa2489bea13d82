// A first game loop: walks across a world, and uploads each region as it arrives.
// Usage: vicinity_game_loop WORLD
#include <cstdio>
#include <thread>
#include <vicinity/vicinity.hpp>

// Stands for a renderer's texture array, which has one layer for each slot.
struct TerrainTextures {
  void Upload(uint32_t /*slot*/, std::span<const float> heights) { samples += heights.size(); }
  size_t samples = 0;
};

int main(int argc, char** argv) {
  if (argc != 2) return std::fprintf(stderr, "Usage: %s WORLD\n", argv[0]), 2;
  TerrainTextures textures;
  vicinity::Vec3 position = {10, 0, 10};
  const vicinity::Vec3 velocity = {60, 0, 0};

  auto client = vicinity::Client::Connect({.world = argv[1]});
  if (client == nullptr) return 1;
  vicinity::Viewer player = client->AddViewer({.distance = 4});
  while (position.x < 70) {
    player.MoveTo(position, velocity);
    for (const vicinity::Event& event : client->Poll()) {
      if (event.IsLoad(vicinity::Kind::kRegion) || event.IsUpdate(vicinity::Kind::kRegion)) {
        textures.Upload(event.slot(), client->Region(event).heights());
      }
      if (event.result != VIC_OK) std::fprintf(stderr, "%s\n", event.message);
      if (event.result == VIC_ERROR_NOT_FOUND || event.result == VIC_ERROR_REFUSED) return 1;
    }
    if (player.ready()) position.x += velocity.x / 60;  // Physics waits for the ground.
    std::this_thread::sleep_for(std::chrono::milliseconds(16));
  }

  std::printf("Uploaded %zu samples. The ground underfoot is at %g m.\n", textures.samples,
              client->GroundAt(position.x - 1, position.z).height);
}
