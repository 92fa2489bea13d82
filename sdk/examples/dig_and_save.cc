// Digs a pit, saves the game, digs deeper, and loads the save. Usage: vicinity_dig_and_save WORLD
#include <chrono>
#include <cstdio>
#include <vector>
#include <vicinity/vicinity.hpp>

namespace {

// A game would go on drawing frames instead. Returns false on any failure.
bool Settle(vicinity::Client& client) {
  do {
    client.Wait(std::chrono::milliseconds(100));
    for (const vicinity::Event& event : client.Poll()) {
      if (event.result == VIC_OK) continue;
      std::fprintf(stderr, "%s\n", event.message);
      return false;
    }
  } while (client.stats().settled == 0);
  return true;
}

vicinity::Request Dig(vicinity::Client& client, const vicinity::Vec3& at, float depth) {
  const vicinity::Sample centre = client.terrain()->SampleAt(at.x, at.z);
  const std::vector<float> floor(25, static_cast<float>(client.GroundAt(at.x, at.z).height) - depth);
  return client.Submit(vicinity::Edit().WriteHeights({centre.x - 2, centre.z - 2}, 5, floor));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fprintf(stderr, "Usage: %s WORLD\n", argv[0]);
    return 2;
  }
  const auto client = vicinity::Client::Connect({.world = argv[1]});
  if (client == nullptr) return 1;
  const vicinity::Vec3 here = {20, 0, 20};
  vicinity::Viewer player = client->AddViewer();
  player.MoveTo(here);
  const auto report = [&](const char* when) {
    return Settle(*client) && std::printf("%s: %g m\n", when, client->GroundAt(here.x, here.z).height) > 0;
  };
  if (!report("At first") || !client->terrain()) return 1;

  Dig(*client, here, 3);
  client->CopyOverlay(nullptr, "quick save", VIC_OVERLAY_FORCE);
  if (!report("Saved")) return 1;
  Dig(*client, here, 10);
  if (!report("Dug deeper")) return 1;
  client->CopyOverlay("quick save", nullptr, VIC_OVERLAY_FORCE);
  return report("Loaded") ? 0 : 1;
}
