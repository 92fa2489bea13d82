#pragma once

#include <cstdint>

#include "sdk/cull/src/box_tree.h"
#include "sdk/cull/src/meshes.h"
#include "sdk/cull/src/outcome.h"
#include "sdk/cull/src/range_trees.h"
#include "sdk/cull/src/terrain.h"
#include "sdk/cull/src/wide_tree.h"
#include "vicinity/cull.h"

namespace vicinity::culling {

// A batch or an object.
struct Entry {
  uint32_t kind = 0;  // VIC_CULL_, or 0 in an empty slot.
  uint32_t slot = 0;
  Vector position{0};
  // Of an instanced or a merged batch. `head` starts a list of nodes that have one run in each lane.
  uint32_t head = kNone;
  uint32_t lod = 0;
  const vic_run* runs = nullptr;
  const vic_instance* instances = nullptr;
  uint32_t run_count = 0;
  uint32_t instance_count = 0;
  uint32_t room = 0;  // What it takes of max_instances.
  RangeTrees::Holding nodes;

  uint32_t leaf = kNone;  // While it is shown and not empty.
  uint64_t revision = 0;  // No two puts have the same.
  Box bounds;             // Relative to `position`.
  // Of a stand-in or an object.
  vic_id id{};
  vic_id mesh{};
  Matrix basis{1.0};

  bool has_runs() const { return kind == VIC_CULL_INSTANCED || kind == VIC_CULL_MERGED; }
  Span SpanOf(uint32_t run) const { return culling::SpanOf(runs[run]); }
};

// All that can be drawn or hit. Its const methods may run on several threads at once.
class Scene {
 public:
  // The options must be valid. Check memory().failed() before any other use.
  explicit Scene(const vic_cull_scene_options& options);

  Outcome PutBatch(uint32_t slot, const vic_batch& batch);
  Outcome ShowBatch(uint32_t slot, bool shown);
  void RemoveBatch(uint32_t slot);
  Outcome PutObject(uint32_t slot, const vic_cull_object& object);
  void RemoveObject(uint32_t slot);

  Meshes& meshes() { return meshes_; }
  const Meshes& meshes() const { return meshes_; }
  Terrain& terrain() { return terrain_; }
  const Terrain& terrain() const { return terrain_; }

  // The items of both trees are indices of entries. Objects have their own, so that moves leave batches
  // alone.
  const BoxTree& batches() const { return batches_; }
  const WideTree& wide_batches() const { return wide_batches_; }
  const BoxTree& objects() const { return objects_; }
  const Entry& entry(uint32_t index) const { return entries_[index]; }
  size_t entry_count() const { return entries_.size(); }
  const RangeTrees& instances() const { return instances_; }
  const Kernels& kernels() const { return kernels_; }
  const Memory& memory() const { return memory_; }
  vic_cull_stats stats() const;

 private:
  // Fills in what a stand-in or an object takes from its mesh and its pose.
  Outcome Place(const vic_id& mesh, const vic_vec3& position, const Matrix& basis, Entry& entry) const;
  void BuildRuns(Entry& entry);

  vic_cull_scene_options options_;
  Memory memory_;
  Kernels kernels_;
  Array<Entry> entries_;  // Batches by slot, and then objects.
  BoxTree batches_;
  WideTree wide_batches_;
  BoxTree objects_;
  RangeTrees instances_;
  Meshes meshes_;
  Terrain terrain_;
  uint64_t revision_ = 0;
  uint32_t room_taken_ = 0;
  uint32_t batch_count_ = 0;
  uint32_t object_count_ = 0;
};

}  // namespace vicinity::culling
