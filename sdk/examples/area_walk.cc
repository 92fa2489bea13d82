// Walks along the X axis through a world's areas, and says what a renderer would hold and draw.
// Usage: vicinity_area_walk WORLD FROM_X TO_X

#include <cstdio>
#include <cstdlib>
#include <map>
#include <utility>

#include "vicinity/vicinity.hpp"

namespace {

using vicinity::Kind;

// Stands for the game's. A real one copies an asset's data into a GPU buffer or texture.
struct Renderer {
  void Upload(uint32_t slot, const vicinity::Asset& asset) { bytes[slot] = asset.data().size(); }
  void Free(uint32_t slot) { bytes.erase(slot); }

  void Show(const vic_item& item, const vicinity::Asset& mesh) {
    for (const vic_primitive& primitive : mesh.primitives()) {
      if (primitive.corners == 3) triangles[{item.kind, item.slot}] += primitive.index_count / 3;
    }
  }
  void Hide(const vic_item& item) { triangles.erase({item.kind, item.slot}); }

  size_t Triangles() const {
    size_t sum = 0;
    for (const auto& [item, count] : triangles) sum += count;
    return sum;
  }

  std::map<uint32_t, size_t> bytes;
  std::map<std::pair<vic_kind, uint32_t>, size_t> triangles;
};

// Of an object or a stand-in. Empty if it has none.
vicinity::Asset MeshOf(const vicinity::Client& client, const vicinity::Event& event) {
  vicinity::Id mesh = client.Batch(event.item).mesh;
  if (event.HasObject() && event.object().node != nullptr) mesh = event.object().node->mesh;
  return client.Asset(client.FindAsset(mesh).value_or(vic_item{}));
}

void Handle(const vicinity::Client& client, const vicinity::Event& event, Renderer& renderer) {
  if (event.IsLoad(Kind::kAsset)) renderer.Upload(event.slot(), client.Asset(event.item));
  if (event.IsUnload(Kind::kAsset)) renderer.Free(event.slot());
  if (event.type == VIC_EVENT_SHOW) renderer.Show(event.item, MeshOf(client, event));
  if (event.type == VIC_EVENT_HIDE) renderer.Hide(event.item);
  if (event.Is(VIC_EVENT_SHOW, Kind::kArea)) std::printf("%s opens\n", event.name);
  if (event.Is(VIC_EVENT_HIDE, Kind::kArea)) std::printf("%s closes\n", event.name);
  if (event.result != VIC_OK || event.type == VIC_EVENT_OVER_BUDGET)
    std::fprintf(stderr, "%s\n", event.message);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fprintf(stderr, "Usage: %s WORLD FROM_X TO_X\n", argv[0]);
    return 2;
  }
  const auto client = vicinity::Client::Connect({.world = argv[1]});
  if (client == nullptr) return 1;
  vicinity::Viewer player = client->AddViewer();
  Renderer renderer;
  const double from = std::strtod(argv[2], nullptr);
  const double to = std::strtod(argv[3], nullptr);
  constexpr int kSteps = 100;
  for (int step = 0; step <= kSteps; ++step) {
    player.MoveTo({from + (to - from) * step / kSteps, 0, 0});
    // A game polls once in each frame. This one waits, so that it prints the same each time.
    do {
      client->Wait(std::chrono::milliseconds(16));
      for (const vicinity::Event& event : client->Poll()) {
        Handle(*client, event, renderer);
        if (event.type == VIC_EVENT_DISCONNECTED && event.result != VIC_ERROR_UNAVAILABLE) return 1;
      }
    } while (client->stats().settled == 0);
  }
  std::printf("%zu triangles, from %zu assets\n", renderer.Triangles(), renderer.bytes.size());
  return 0;
}
