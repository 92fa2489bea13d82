#include "sdk/cull/src/box_tree.h"

#include <cstdlib>

namespace vicinity::culling {
namespace {

// Siblings may differ this much in height for the sake of tighter boxes. The bound keeps the tree shallow
// even if all boxes are the same.
constexpr int kMaxLean = 4;

double Area(const Box& box) {
  const Vector side = box.max - box.min;
  return side.x * side.y + side.y * side.z + side.z * side.x;
}

int Lean(uint32_t a, uint32_t b) { return std::abs(static_cast<int>(a) - static_cast<int>(b)); }

}  // namespace

uint32_t BoxTree::Insert(const Box& box, uint32_t item) {
  const uint32_t leaf = Take();
  nodes_[leaf] = {box, {kNone, kNone}, item, kNone, 0, ++revision_};
  if (root_ == kNone) return root_ = leaf;
  const uint32_t sibling = FindSibling(box);
  const uint32_t pair = Take();
  nodes_[pair] = {box, {sibling, leaf}, kNone, kNone, 0, 0};
  Replace(nodes_[sibling].parent, sibling, pair);
  nodes_[sibling].parent = nodes_[leaf].parent = pair;
  MendUpwards(pair);
  return leaf;
}

void BoxTree::Remove(uint32_t leaf) {
  ++revision_;
  const uint32_t pair = nodes_[leaf].parent;
  Give(leaf);
  if (pair == kNone) {
    root_ = kNone;
    return;
  }
  const uint32_t above = nodes_[pair].parent;
  Replace(above, pair, nodes_[pair].children[nodes_[pair].children[0] == leaf ? 1 : 0]);
  Give(pair);
  MendUpwards(above);
}

void BoxTree::Touch(uint32_t leaf) {
  ++revision_;
  for (uint32_t index = leaf; index != kNone; index = nodes_[index].parent)
    nodes_[index].revision = revision_;
}

uint32_t BoxTree::Take() {
  if (free_ == kNone) return used_++;
  const uint32_t index = free_;
  free_ = nodes_[index].parent;
  return index;
}

void BoxTree::Give(uint32_t index) {
  nodes_[index].parent = free_;
  free_ = index;
}

// Follows the child that grows least, and picks the node on that path whose pairing adds the least area.
uint32_t BoxTree::FindSibling(const Box& box) const {
  uint32_t best = root_;
  double least = kInfinity;
  double inherited = 0;
  for (uint32_t index = root_;;) {
    const Node& node = nodes_[index];
    const double joined = Area(node.box.Joined(box));
    if (node.height <= kMaxLean && inherited + joined <= least) {
      least = inherited + joined;
      best = index;
    }
    if (node.item != kNone) return best;
    inherited += joined - Area(node.box);
    const auto rank = [&](uint32_t child) {
      const Box& other = nodes_[child].box;
      return std::pair(Area(other.Joined(box)) - Area(other), Area(other));
    };
    index = node.children[rank(node.children[1]) < rank(node.children[0]) ? 1 : 0];
  }
}

void BoxTree::Replace(uint32_t parent, uint32_t child, uint32_t with) {
  nodes_[with].parent = parent;
  if (parent == kNone) {
    root_ = with;
  } else {
    nodes_[parent].children[nodes_[parent].children[0] == child ? 0 : 1] = with;
  }
}

void BoxTree::Fit(uint32_t index) {
  Node& node = nodes_[index];
  const Node& a = nodes_[node.children[0]];
  const Node& b = nodes_[node.children[1]];
  node.box = a.box.Joined(b.box);
  node.height = 1 + std::max(a.height, b.height);
  node.revision = revision_;
  ++writes_;
}

// Swaps a child with one of its nephews, if that mends a lean or else saves area.
void BoxTree::Rotate(uint32_t index) {
  const std::array<uint32_t, 2> children = nodes_[index].children;
  const auto excess = [](int lean) { return std::max(0, lean - kMaxLean); };
  std::pair best(excess(Lean(nodes_[children[0]].height, nodes_[children[1]].height)), 0.0);
  uint32_t sinks = kNone;
  uint32_t rises = kNone;
  for (int side = 0; side < 2; ++side) {
    const Node& child = nodes_[children[side]];
    const Node& sibling = nodes_[children[1 - side]];
    for (int nephew = 0; nephew < 2 && sibling.item == kNone; ++nephew) {
      const Node& stays = nodes_[sibling.children[1 - nephew]];
      const int above =
          Lean(nodes_[sibling.children[nephew]].height, 1 + std::max(child.height, stays.height));
      const std::pair cost(excess(above) + excess(Lean(child.height, stays.height)),
                           Area(child.box.Joined(stays.box)) - Area(sibling.box));
      if (cost >= best) continue;
      best = cost;
      sinks = children[side];
      rises = sibling.children[nephew];
    }
  }
  if (sinks == kNone) return;
  const uint32_t sibling = nodes_[rises].parent;
  Replace(index, sinks, rises);
  Replace(sibling, rises, sinks);
  Fit(sibling);
}

void BoxTree::MendUpwards(uint32_t index) {
  for (; index != kNone; index = nodes_[index].parent) {
    Rotate(index);
    Fit(index);
  }
}

}  // namespace vicinity::culling
