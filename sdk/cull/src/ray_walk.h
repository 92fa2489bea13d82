// Rays through RangeTrees. A ray spends most of its time waiting for nodes to come from memory, so a walk
// takes one node at a time and asks for its next, and the walks of several trees take turns.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "sdk/cull/src/range_trees.h"

namespace vicinity::culling {

// Takes the nearest lane that the ray enters within `limit` out of `ranks`. kNone if there is none.
inline uint32_t TakeNearest(PerLane<int32_t>& ranks, float limit) {
  const int32_t rank = std::min(std::min(std::min(ranks[0], ranks[1]), std::min(ranks[2], ranks[3])),
                                std::min(std::min(ranks[4], ranks[5]), std::min(ranks[6], ranks[7])));
  if ((rank & ~kLaneBits) > std::bit_cast<int32_t>(limit)) return kNone;
  ranks[rank & kLaneBits] = kNoRank;
  return rank & kLaneBits;
}

// One ray's way through one tree, roughly nearest first.
class RayWalk {
 public:
  void Start(const RangeTrees& trees, uint32_t root, Span span) {
    depth_ = 0;
    GoTo(trees, root, span);
  }

  // Tests one inner node or one leaf, and returns whether any is left. Calls visit(item, node, lane, entry)
  // for each item whose box the ray enters within `limit`. The visitor may lower the limit.
  template <typename Visit>
  bool Step(const RangeTrees& trees, const FloatRay& ray, const float& limit, const Visit& visit) {
    if (trees.IsLeaf({first_, end_})) {
      TestLeaf(trees, ray, limit, visit);
    } else {
      Fork& fork = path_[depth_++];
      fork.node = &trees[index_];
      fork.first = first_;
      fork.end = end_;
      trees.kernels().rank(fork.node->boxes, ray, limit, fork.ranks);
    }
    for (; depth_ > 0; --depth_) {
      Fork& fork = path_[depth_ - 1];
      const uint32_t lane = TakeNearest(fork.ranks, limit);
      if (lane == kNone) continue;
      GoTo(trees, fork.node->children[lane], fork.node->SpanOf(lane, {fork.first, fork.end}));
      return true;
    }
    return false;
  }

 private:
  // An inner node, and the children that are still to be tried. It has no Span, whose zeros would be written
  // all along the path for every ray.
  struct Fork {
    PerLane<int32_t> ranks;
    const WideNode* node;
    uint32_t first, end;
  };

  void GoTo(const RangeTrees& trees, uint32_t index, Span span) {
    index_ = index;
    first_ = span.first;
    end_ = span.end;
    trees[index].Prefetch();
    // The second node of a leaf nearly always lies right after its first.
    if (trees.IsLeaf(span) && index + 1 < trees.capacity())
      trees[index + (span.size() > kLanes ? 1 : 0)].Prefetch();
  }

  template <typename Visit>
  void TestLeaf(const RangeTrees& trees, const FloatRay& ray, const float& limit, const Visit& visit) const {
    for (uint32_t first = first_, index = index_; first < end_; first += kLanes, index = trees[index].next) {
      PerLane<float> entry;
      for (uint32_t rest = trees.kernels().cast(trees[index].boxes, ray, limit, entry); rest != 0;
           rest &= rest - 1) {
        const int lane = std::countr_zero(rest);
        if (entry[lane] <= limit) visit(first + lane, trees[index], lane, entry[lane]);
      }
    }
  }

  uint32_t index_, first_, end_;  // What the next step tests.
  uint32_t depth_;
  std::array<Fork, RangeTrees::kMaxDepth> path_;
};

// Walks the trees whose roots are the children of `roots`; span_of(lane) gives the items of each. Calls
// visit(tree's lane, item, node, lane, entry) as RayWalk::Step() does.
template <typename SpanOf, typename Visit>
void WalkInTurns(const RangeTrees& trees, const WideNode& roots, const SpanOf& span_of, const FloatRay& ray,
                 const float& limit, const Visit& visit) {
  constexpr uint32_t kWalks = 4;
  PerLane<int32_t> ranks;
  trees.kernels().rank(roots.boxes, ray, limit, ranks);
  std::array<RayWalk, kWalks> walks;
  std::array<uint32_t, kWalks> lanes{};
  for (uint32_t count = kWalks; count == kWalks;) {
    for (count = 0; count < kWalks; ++count) {
      lanes[count] = TakeNearest(ranks, limit);
      if (lanes[count] == kNone) break;
      walks[count].Start(trees, roots.children[lanes[count]], span_of(lanes[count]));
    }
    for (uint32_t going = (1U << count) - 1; going != 0;) {
      for (uint32_t rest = going; rest != 0; rest &= rest - 1) {
        const int walk = std::countr_zero(rest);
        const auto found = [&](uint32_t item, const WideNode& node, int lane, float entry) {
          visit(lanes[walk], item, node, lane, entry);
        };
        if (!walks[walk].Step(trees, ray, limit, found)) going &= ~(1U << walk);
      }
    }
  }
}

}  // namespace vicinity::culling
