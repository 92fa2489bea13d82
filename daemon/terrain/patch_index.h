#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "daemon/terrain/patch.h"

namespace vicinity {

// Where an overlay's patches lie: a quadtree of tiles that never changes, and shares its nodes with those
// made from it. Copies are cheap. Any thread.
class PatchIndex {
 public:
  struct Entry {
    // `bytes` is the patch that has this outline.
    Entry(const PatchOutline& outline, std::string_view bytes);

    LayerSpec layer;
    int64_t x;
    int64_t z;
    Rect bounds;
    uint32_t count;
    uint64_t hash;
    // The patch itself, if it is not in the store.
    std::shared_ptr<const std::string> draft;
  };
  using Visitor = absl::FunctionRef<absl::Status(const Entry&)>;

  // Each of `entries` replaces any earlier one for its tile and layer.
  PatchIndex With(std::vector<Entry> entries) const;

  // A hash of the patches whose bounds touch `rect`, or 0 if none does. Takes time only along its rim.
  uint64_t Digest(const Rect& rect) const;
  // Those same patches, in an order that depends only on their places, until `visit` fails.
  absl::Status ForEach(const Rect& rect, Visitor visit) const;

  Rect bounds() const;
  // Edited samples, over all layers.
  uint64_t count() const;

 private:
  struct Node;
  std::shared_ptr<const Node> root_;
};

}  // namespace vicinity
