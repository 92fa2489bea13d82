#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "sdk/cull/src/geometry.h"
#include "sdk/cull/src/kernels.h"
#include "sdk/cull/src/memory.h"

namespace vicinity::culling {

// The items from `first` up to `end`.
struct Span {
  uint32_t first = 0;
  uint32_t end = 0;

  uint32_t size() const { return end - first; }
};

inline Span SpanOf(const vic_run& run) { return {run.first, run.first + run.count}; }

// Eight boxes, of which the unused are empty. In an inner node each is a child. A leaf is a list of nodes in
// which each is an item. A node does not know its own span: its parent does.
struct alignas(64) WideNode {
  Boxes boxes;
  PerLane<uint32_t> children;
  std::array<uint32_t, kLanes - 1> splits;  // Where each child ends and the next begins.
  uint32_t next;                            // In a list.

  Span SpanOf(uint32_t lane, const Span& whole) const {
    return {lane == 0 ? whole.first : splits[lane - 1], lane == kLanes - 1 ? whole.end : splits[lane]};
  }
  Box BoxOf(uint32_t lane) const {
    return {{boxes[0][lane], boxes[1][lane], boxes[2][lane]},
            {boxes[3][lane], boxes[4][lane], boxes[5][lane]}};
  }
  // A leaf has room for seven ids in place of children and splits. Each saves a ray one wait for memory.
  static bool HasId(uint32_t lane) { return lane < kLanes - 1; }
  uint64_t IdOf(uint32_t lane) const { return uint64_t{splits[lane]} << 32 | children[lane]; }
  void SetId(uint32_t lane, uint64_t id) {
    children[lane] = static_cast<uint32_t>(id);
    splits[lane] = static_cast<uint32_t>(id >> 32);
  }
  // Inlined early, or GCC takes it for a function without effects and drops the call.
  [[gnu::always_inline]] void Prefetch() const {
    __builtin_prefetch(&boxes[0]);
    __builtin_prefetch(&boxes[2]);
    __builtin_prefetch(&boxes[4]);
    __builtin_prefetch(&children);
  }
  void Set(uint32_t lane, const Sides& sides) { SetLane(boxes, lane, sides); }
};

inline constexpr Sides kEmptySides = {kFar, kFar, kFar, -kFar, -kFar, -kFar};

// A little larger than the box, to cover rounding in floats. Empty if it is not finite.
inline Sides SidesAround(const glm::vec3& centre, const glm::vec3& half) {
  const float size = std::abs(centre.x) + std::abs(centre.y) + std::abs(centre.z) + half.x + half.y + half.z;
  if (!(size < 1e18F)) return kEmptySides;
  const glm::vec3 reach = half + size * 4e-7F;
  return {centre.x - reach.x, centre.y - reach.y, centre.z - reach.z,
          centre.x + reach.x, centre.y + reach.y, centre.z + reach.z};
}

// For a query. However large it is, it touches no empty box.
inline Sides SidesOf(const Box& box) {
  Sides sides{};
  Store(glm::clamp(box.min, -1e20, 1e20), sides.data());
  Store(glm::clamp(box.max, -1e20, 1e20), sides.data() + 3);
  return sides;
}

// Eight-way BVHs over items that keep their order, so that every subtree is one span of them. All share a
// pool of nodes of one size, which therefore never fragments.
class RangeTrees {
 public:
  // What a tree, or a list node, counts as besides its items.
  static constexpr uint32_t kItemsPerTree = 8;

  // Of inner nodes. A child has at most half its parent's items, or else at most the next lower of the sizes
  // that go up in fives from a leaf's. From 2^30 items to 8, that is 27 steps of one kind and 12 of the
  // other.
  static constexpr uint32_t kMaxDepth = 40;

  struct alignas(16) Point {
    std::array<float, 4> at;
  };

  class Items {
   public:
    // Roughly where each is.
    virtual void Locate(Span span, Point* points) const = 0;
    // Sets the first lanes to the boxes of up to eight.
    virtual void Bound(Span span, WideNode& node) const = 0;

   protected:
    ~Items() = default;
  };

  // The nodes of one owner.
  struct Holding {
    uint32_t first = kNone;
    uint32_t last = kNone;
  };

  // The pool never runs out while its trees have at most `max_items` between them, and one bare node each.
  RangeTrees(Memory& memory, const Kernels& kernels, uint32_t max_items, uint32_t leaf_size);

  // A node whose boxes are all empty.
  uint32_t Add(Holding& holding);
  // Makes a tree of a span that is not empty, and returns its root.
  uint32_t Build(const Items& items, Span span, Holding& holding);
  void Release(Holding& holding);
  // Around all the boxes of a node, and of those that follow it in a list.
  Sides BoundsOf(uint32_t index) const;

  WideNode& operator[](uint32_t index) { return nodes_[index]; }
  const WideNode& operator[](uint32_t index) const { return nodes_[index]; }
  size_t capacity() const { return nodes_.size(); }
  bool IsLeaf(const Span& span) const { return span.size() <= leaf_size_; }

  // Calls visit(item, node, lane) for each item whose box touches `box`, until one returns true. Returns
  // whether one did.
  template <typename Visit>
  bool Overlap(uint32_t index, Span span, const Sides& box, const Visit& visit) const {
    for (uint32_t first = span.first; index != kNone; first += kLanes, index = nodes_[index].next) {
      const WideNode& node = nodes_[index];
      for (uint32_t rest = kernels_.overlap(node.boxes, box); rest != 0; rest &= rest - 1) {
        const int lane = std::countr_zero(rest);
        if (IsLeaf(span) ? visit(first + lane, node, lane)
                         : Overlap(node.children[lane], node.SpanOf(lane, span), box, visit))
          return true;
      }
    }
    return false;
  }

 private:
  uint32_t BuildNode(const Items& items, Span span, Holding& holding);
  uint32_t BuildLeaf(const Items& items, Span span, Holding& holding);
  uint32_t FindSplit(Span span);

  Kernels kernels_;
  uint32_t leaf_size_;
  Array<WideNode> nodes_;
  Array<uint32_t> links_;  // To the next node of the same holding, or the next that is free.
  uint32_t used_ = 0;
  uint32_t free_ = kNone;
  // Scratch for the part of a build that is `located_`.
  Array<Point> points_;
  Array<float> costs_;
  Span located_;
};

}  // namespace vicinity::culling
