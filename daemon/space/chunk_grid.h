#pragma once

#include <array>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "absl/container/node_hash_map.h"
#include "daemon/space/object_state.h"

namespace vicinity {

class ObjectListener;
struct ObjectNode;

// The objects of one chunk that are at rest, or those that move.
struct Bin {
  struct Placed {
    Box bounds;
    ObjectNode* node;
  };

  Box bounds;  // Holds those of all its objects.
  std::vector<Placed> objects;
  bool moving = false;
};

// An object in memory, or a key that someone listens to.
struct ObjectNode : ObjectState {
  struct Listening {
    ObjectListener* listener;
    void* note = nullptr;
  };

  // While it has a body.
  bool in_area() const { return filed_in.level == kAreaLevel; }

  // Whether it has been read. If so and `error` is fine, a null `body` means that there is no such object.
  bool known = false;
  absl::Status error;
  absl::InlinedVector<Listening, 3> listeners;

  // ChunkGrid's, while it has a body.
  Box bounds;
  Bin* bin = nullptr;
  Tile filed_in;
  bool moving = false;
  bool moved_lately = false;
  uint32_t index = 0;
};

// The bounds of the objects in memory, by chunk. Those at rest are kept apart from those that move, so that a
// move touches only a short list. Loop thread only.
class ChunkGrid {
 public:
  void Add(ObjectNode& node, bool moving = false);
  void Remove(ObjectNode& node);
  // Follows a change of its pose alone.
  void Move(ObjectNode& node);
  // Puts to rest what has not moved since the last call.
  void Settle();

  // Visits the bins that are not empty, in no set order. `visit(chunk, bin)` must not change the grid.
  template <typename Visit>
  void ForEachBin(const TileRange& range, Visit visit) const {
    const auto& chunks = levels_[range.level];
    const auto visit_chunk = [&](const Tile& tile, const Chunk& chunk) {
      for (const Bin& bin : chunk) {
        if (!bin.objects.empty()) visit(tile, bin);
      }
    };
    if (range.count() > static_cast<double>(chunks.size())) {
      for (const auto& [tile, chunk] : chunks) {
        if (range.Contains(tile)) visit_chunk(tile, chunk);
      }
      return;
    }
    range.ForEach([&](const Tile& tile) { chunks.prefetch(tile); });
    range.ForEach([&](const Tile& tile) {
      if (const auto found = chunks.find(tile); found != chunks.end()) visit_chunk(tile, found->second);
    });
  }

  size_t objects() const { return objects_; }
  size_t chunks() const;

 private:
  // At rest, and moving.
  using Chunk = std::array<Bin, 2>;

  void File(ObjectNode& node, const Tile& chunk, bool moving);

  std::array<absl::node_hash_map<Tile, Chunk>, kAreaLevel + 1> levels_;
  absl::flat_hash_set<Tile> busy_;  // Includes the chunks with moving objects.
  size_t objects_ = 0;
};

}  // namespace vicinity
