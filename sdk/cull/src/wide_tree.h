#pragma once

#include <cstdint>

#include "sdk/cull/src/box_tree.h"
#include "sdk/cull/src/kernels.h"

namespace vicinity::culling {

// An eight-way view of a BoxTree, through which a ray takes a third of the steps.
class WideTree {
 public:
  // Up to eight descendants that cover an inner node. Their boxes count from its least corner, and a ray
  // starts anew at each node, so floats suffice in a world of any size.
  struct alignas(64) Node {
    Boxes boxes;
    PerLane<uint32_t> children;
  };

  WideTree(Memory& memory, const BoxTree& tree) : tree_(tree), nodes_(memory, tree.capacity()) {}

  // Must follow each change of the binary tree. It visits only the nodes that changed.
  void Follow();

  const BoxTree& binary() const { return tree_; }
  // By the index of an inner node of the binary tree.
  const Node& operator[](uint32_t index) const { return nodes_[index]; }

 private:
  void FollowFrom(uint32_t index);
  void Gather(uint32_t index);

  const BoxTree& tree_;
  Array<Node> nodes_;
  uint64_t revision_ = 0;
};

}  // namespace vicinity::culling
