#include "sdk/cull/src/wide_tree.h"

#include <algorithm>

#include "sdk/cull/src/range_trees.h"

namespace vicinity::culling {

void WideTree::Follow() {
  if (tree_.root() != kNone) FollowFrom(tree_.root());
  revision_ = tree_.revision();
}

void WideTree::FollowFrom(uint32_t index) {
  const BoxTree::Node& node = tree_[index];
  if (node.item != kNone || node.revision <= revision_) return;
  Gather(index);
  for (const uint32_t child : node.children) FollowFrom(child);
}

// Replaces the highest descendant by its children until the lanes are full.
void WideTree::Gather(uint32_t index) {
  Node& wide = nodes_[index];
  wide.children[0] = index;
  uint32_t count = 1;
  for (; count < kLanes; ++count) {
    uint32_t& highest =
        *std::max_element(wide.children.begin(), wide.children.begin() + count,
                          [&](uint32_t a, uint32_t b) { return tree_[a].height < tree_[b].height; });
    const BoxTree::Node& opened = tree_[highest];
    if (opened.item != kNone) break;
    highest = opened.children[0];
    wide.children[count] = opened.children[1];
  }
  const Box& whole = tree_[index].box;
  const double rounding = 1e-6 * glm::length(whole.max - whole.min);
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    const Sides sides = lane < count
                            ? SidesOf(tree_[wide.children[lane]].box.Moved(-whole.min).Grown(rounding))
                            : kEmptySides;
    SetLane(wide.boxes, lane, sides);
  }
}

}  // namespace vicinity::culling
