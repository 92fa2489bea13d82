#include "sdk/cull/src/range_trees.h"

#include <algorithm>

namespace vicinity::culling {
namespace {

// A longer span is simply halved.
constexpr uint32_t kMaxSweep = 32768;
// Splits are uneven, so a node that is to stay within its eight lanes takes about this many full children.
constexpr uint32_t kFanOut = 5;

// Leaves are at least half full, so a node of a leaf has four items on average, and there are fewer inner
// nodes than leaves.
size_t NodesFor(size_t items, size_t leaf_size) { return items / 4 + items / (leaf_size / 2); }

class Extent {
 public:
  void Add(const RangeTrees::Point& point) {
    for (int i = 0; i < 4; ++i) low_[i] = low_[i] < point.at[i] ? low_[i] : point.at[i];
    for (int i = 0; i < 4; ++i) high_[i] = high_[i] > point.at[i] ? high_[i] : point.at[i];
  }
  float Girth() const { return (high_[0] - low_[0]) + (high_[1] - low_[1]) + (high_[2] - low_[2]); }

 private:
  std::array<float, 4> low_ = {kFar, kFar, kFar, kFar};
  std::array<float, 4> high_ = {-kFar, -kFar, -kFar, -kFar};
};

}  // namespace

RangeTrees::RangeTrees(Memory& memory, const Kernels& kernels, uint32_t max_items, uint32_t leaf_size)
    : kernels_(kernels),
      leaf_size_(leaf_size),
      nodes_(memory, NodesFor(max_items, leaf_size)),
      links_(memory, nodes_.size()),
      points_(memory, std::min(max_items, kMaxSweep)),
      costs_(memory, points_.size()) {}

uint32_t RangeTrees::Add(Holding& holding) {
  const uint32_t index = free_ == kNone ? used_++ : free_;
  if (free_ != kNone) free_ = links_[index];
  (holding.first == kNone ? holding.first : links_[holding.last]) = index;
  holding.last = index;
  WideNode& node = nodes_[index];
  for (int side = 0; side < 6; ++side) node.boxes[side].fill(kEmptySides[side]);
  node.next = kNone;
  return index;
}

uint32_t RangeTrees::Build(const Items& items, Span span, Holding& holding) {
  located_ = {};
  return BuildNode(items, span, holding);
}

void RangeTrees::Release(Holding& holding) {
  if (holding.first == kNone) return;
  links_[holding.last] = free_;
  free_ = holding.first;
  holding = {};
}

Sides RangeTrees::BoundsOf(uint32_t index) const {
  Sides sides = kEmptySides;
  for (; index != kNone; index = nodes_[index].next) {
    for (int axis = 0; axis < 3; ++axis) {
      for (const float low : nodes_[index].boxes[axis]) sides[axis] = std::min(sides[axis], low);
      for (const float high : nodes_[index].boxes[axis + 3])
        sides[axis + 3] = std::max(sides[axis + 3], high);
    }
  }
  return sides;
}

uint32_t RangeTrees::BuildNode(const Items& items, Span span, Holding& holding) {
  if (IsLeaf(span)) return BuildLeaf(items, span, holding);
  if (span.size() <= kMaxSweep && span.end > located_.end) {
    located_ = span;
    items.Locate(span, points_.data());
  }
  // Children are split no further than this, so that the room to spare is at the top, where nodes are few.
  uint64_t enough = leaf_size_;
  while (enough * kFanOut < span.size()) enough *= kFanOut;

  std::array<uint32_t, kLanes + 1> edges{};
  edges.fill(span.end);
  edges[0] = span.first;
  uint32_t count = 1;
  for (; count < kLanes; ++count) {
    uint32_t longest = 0;
    for (uint32_t lane = 1; lane < count; ++lane) {
      if (edges[lane + 1] - edges[lane] > edges[longest + 1] - edges[longest]) longest = lane;
    }
    const Span part = {edges[longest], edges[longest + 1]};
    if (part.size() <= enough) break;
    for (uint32_t lane = count; lane > longest + 1; --lane) edges[lane] = edges[lane - 1];
    edges[longest + 1] = FindSplit(part);
  }

  const uint32_t index = Add(holding);
  WideNode& node = nodes_[index];
  std::copy_n(edges.begin() + 1, node.splits.size(), node.splits.begin());
  for (uint32_t lane = 0; lane < count; ++lane) {
    node.children[lane] = BuildNode(items, {edges[lane], edges[lane + 1]}, holding);
    node.Set(lane, BoundsOf(node.children[lane]));
  }
  return index;
}

uint32_t RangeTrees::BuildLeaf(const Items& items, Span span, Holding& holding) {
  uint32_t head = kNone;
  uint32_t* link = &head;
  for (uint32_t first = span.first; first < span.end; first += std::min(kLanes, span.end - first)) {
    *link = Add(holding);
    items.Bound({first, first + std::min(kLanes, span.end - first)}, nodes_[*link]);
    link = &nodes_[*link].next;
  }
  return head;
}

// Z-order jumps between its cells, and a node across a jump would be mostly empty. A sweep finds the jumps
// without knowing the grid, and suits any other order that keeps neighbours together.
uint32_t RangeTrees::FindSplit(Span span) {
  const uint32_t size = span.size();
  if (span.end > located_.end) return span.first + size / 2;
  const Point* const points = &points_[span.first - located_.first];
  const uint32_t fewest = std::max(leaf_size_ / 2, size / 8);
  const uint32_t most = size - fewest;

  Extent after;
  for (uint32_t i = size - 1; i > most; --i) after.Add(points[i]);
  for (uint32_t i = most; i >= fewest; --i) {
    after.Add(points[i]);
    costs_[i] = after.Girth() * static_cast<float>(size - i);
  }
  Extent before;
  for (uint32_t i = 0; i + 1 < fewest; ++i) before.Add(points[i]);
  uint32_t best = size / 2;
  float least = kFar;
  for (uint32_t i = fewest; i <= most; ++i) {
    before.Add(points[i - 1]);
    const float cost = costs_[i] + before.Girth() * static_cast<float>(i);
    best = cost < least ? i : best;
    least = std::min(least, cost);
  }
  return span.first + best;
}

}  // namespace vicinity::culling
