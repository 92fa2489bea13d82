#pragma once

#include <array>
#include <cstdint>

#include "sdk/cull/src/draw_list.h"
#include "sdk/cull/src/scene.h"

namespace vicinity::culling {

// One camera's walk of a scene, and what it remembers between frames. It only reads the scene.
//
// LODs are measured from an anchor, which follows the eye in steps; each step starts an epoch. A lane holds
// the LOD of all that is under it, or kMixed. The nodes under a lane have a state only while it is mixed, and
// start with the LOD that it last had. So a subtree of one LOD costs the same whatever its size.
class View {
 public:
  // The options must be valid. Check memory().failed() before any other use.
  View(const Scene& scene, const vic_cull_view_options& options);

  // The camera must be valid.
  Outcome Run(const vic_cull_camera& camera, vic_cull_frame& frame);

  const Memory& memory() const { return memory_; }

 private:
  // Of a node of a BoxTree that was wholly in view in `frame`.
  struct TreeState {
    uint64_t frame = 0;
    Span draws;
  };

  struct TreeWalk {
    TreeWalk(Memory& memory, const BoxTree& walked) : tree(walked), states(memory, walked.capacity(), {}) {}

    const BoxTree& tree;
    Array<TreeState> states;
    uint64_t revision = 0;  // The tree's, in the last frame.
    bool steady = false;    // Whether what has not changed gives the same draws as then.
  };

  struct EntryState {
    uint64_t revision = 0;
    bool in_range = false;  // Of a merged batch, as of `epoch`.
    uint32_t epoch = 0;
  };

  struct NodeState {
    PerLane<uint8_t> lods;
    uint32_t epoch;
    uint32_t frame;
    uint8_t fresh;   // The lanes whose LOD was chosen in `epoch`.
    uint8_t inside;  // Those that were mixed and wholly in view in `frame`.
  };

  // What is left to decide for a subtree.
  struct Task {
    uint32_t node;
    Span span;
    uint32_t doubt;  // The planes that may cut it.
    uint8_t lod;
  };

  // Takes out of `doubt` the planes that a box, relative to the origin, is wholly in front of. False if it is
  // behind one.
  bool Cull(const Box& box, uint32_t& doubt);
  uint32_t Cull(const WideNode& node, uint32_t lanes, uint32_t doubt, PerLane<int32_t>& crossed);

  void WalkTree(TreeWalk& walk, uint32_t index, uint32_t doubt);
  void VisitEntry(uint32_t index, uint32_t doubt);
  bool MergedIsInRange(const Entry& entry, EntryState& state);
  void VisitRuns(const Entry& entry, uint32_t doubt);
  // Whether the run has any LOD to choose. If so, sets `ladder_`.
  bool SetLadder(const Entry& entry, const vic_run& run);
  // Draws, repeats or descends into one lane of an inner node. `inside` is from Turn().
  void VisitLane(uint32_t index, uint32_t lane, Task task, uint32_t inside);
  void VisitInner(const Task& task);
  void VisitLeaf(const Task& task);

  bool IsGroup(const WideNode& node, uint32_t lane, const Span& span) const;
  // Starts a node's frame, and returns the lanes that can be drawn as they were in the last.
  uint32_t Turn(NodeState& state) const;
  // Brings the LODs of some lanes up to date. Those in `whole` get one LOD, by their nearest point.
  void Refresh(uint32_t index, uint32_t lanes, uint32_t whole);
  // Gives a node, and those that follow it in a list, one LOD and no history.
  void Reset(uint32_t index, uint8_t lod);

  const Scene& scene_;
  const RangeTrees& trees_;
  vic_cull_view_options options_;
  Memory memory_;
  DrawList list_;
  TreeWalk batches_;
  TreeWalk objects_;
  Array<EntryState> entry_states_;
  Array<NodeState> node_states_;

  uint64_t frame_ = 1;
  uint32_t epoch_ = 0;
  Vector anchor_{0};
  double lod_scale_ = 0;
  vic_cull_camera camera_{};
  vic_cull_frame work_{};

  // For the batch and the run under way, relative to the batch.
  Planes planes_{};
  std::array<float, 3> eye_{};
  Ladder ladder_{};
};

}  // namespace vicinity::culling
