#pragma once

#include <array>
#include <cstdint>

#include "sdk/cull/src/geometry.h"
#include "sdk/cull/src/memory.h"

namespace vicinity::culling {

// A binary BVH of items that come and go. A change touches only the path from its leaf to the root.
class BoxTree {
 public:
  struct Node {
    Box box;
    std::array<uint32_t, 2> children;
    uint32_t item;  // kNone unless it is a leaf.
    uint32_t parent;
    uint32_t height;
    uint64_t revision;  // The tree's, when anything in or under the node last changed.
  };

  BoxTree(Memory& memory, uint32_t max_items) : nodes_(memory, 2 * size_t{max_items}) {}

  // Returns the item's leaf, which keeps its index until it is removed. The box must not be empty.
  uint32_t Insert(const Box& box, uint32_t item);
  void Remove(uint32_t leaf);
  // Records that a leaf's item has changed within its box.
  void Touch(uint32_t leaf);

  uint32_t root() const { return root_; }  // kNone if it is empty.
  const Node& operator[](uint32_t index) const { return nodes_[index]; }
  size_t capacity() const { return nodes_.size(); }
  uint64_t revision() const { return revision_; }
  uint64_t writes() const { return writes_; }

  // Calls visit(item, entry) for each leaf that the ray enters within `limit`, roughly nearest first. The
  // visitor may lower the limit.
  template <typename Visit>
  void Cast(const Ray& ray, const double& limit, const Visit& visit) const {
    if (root_ == kNone) return;
    const auto [entry, exit] = ray.Clip(nodes_[root_].box, limit);
    if (entry <= exit) CastFrom(root_, entry, ray, limit, visit);
  }

  // Calls visit(item) for each leaf that touches the box.
  template <typename Visit>
  void Overlap(const Box& box, const Visit& visit) const {
    if (root_ != kNone) OverlapFrom(root_, box, visit);
  }

 private:
  // Which child is nearer cannot be predicted, so it is worked out without a branch.
  template <typename Visit>
  void CastFrom(uint32_t index, double entry, const Ray& ray, const double& limit, const Visit& visit) const {
    struct Later {
      uint32_t index;
      double entry;
    };
    std::array<Later, 8> later;  // When it is full, a nested call takes over.
    size_t count = 0;
    for (;;) {
      const Node& node = nodes_[index];
      if (node.item != kNone) {
        visit(node.item, entry);
      } else if (count == later.size()) {
        CastFrom(index, entry, ray, limit, visit);
      } else {
        const auto a = ray.Clip(nodes_[node.children[0]].box, limit);
        const auto b = ray.Clip(nodes_[node.children[1]].box, limit);
        const std::array<double, 2> entries = {a[0], b[0]};
        const auto hits_a = static_cast<uint32_t>(a[0] <= a[1]);
        const auto hits_b = static_cast<uint32_t>(b[0] <= b[1]);
        const uint32_t first = hits_b & ((hits_a ^ 1) | static_cast<uint32_t>(b[0] < a[0]));
        later[count] = {node.children[first ^ 1], entries[first ^ 1]};
        count += hits_a & hits_b;
        index = node.children[first];
        entry = entries[first];
        if ((hits_a | hits_b) != 0) continue;
      }
      while (count > 0 && later[count - 1].entry > limit) --count;
      if (count == 0) return;
      index = later[--count].index;
      entry = later[count].entry;
    }
  }

  template <typename Visit>
  void OverlapFrom(uint32_t index, const Box& box, const Visit& visit) const {
    const Node& node = nodes_[index];
    if (!node.box.Touches(box)) return;
    if (node.item != kNone) return visit(node.item);
    for (const uint32_t child : node.children) OverlapFrom(child, box, visit);
  }

  uint32_t Take();
  void Give(uint32_t index);
  uint32_t FindSibling(const Box& box) const;
  void Replace(uint32_t parent, uint32_t child, uint32_t with);
  void Fit(uint32_t index);
  void Rotate(uint32_t index);
  void MendUpwards(uint32_t index);

  Array<Node> nodes_;
  uint32_t used_ = 0;
  uint32_t free_ = kNone;  // Linked through `parent`.
  uint32_t root_ = kNone;
  uint64_t revision_ = 0;
  uint64_t writes_ = 0;
};

}  // namespace vicinity::culling
