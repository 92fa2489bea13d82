#pragma once

#include <string>

#include "daemon/instances/terrain_ground.h"
#include "daemon/world/world.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

// The changes that one edit or commit makes to the instances of an overlay, or of the base. One thread, which
// holds the world's write mutex.
class InstanceDraft {
 public:
  // `view` is the overlay's latest, and must outlive it. Scattered instances are looked for on its ground.
  explicit InstanceDraft(const View& view) : view_(view), ground_(view.terrain.get()) {}

  static bool Concerns(const v1::Change& change);
  absl::Status Make(const v1::Change& change);
  // Makes every edit of an overlay one of the base, which must be this draft's.
  void Fold(const InstanceEdits& edits);

  // Adds the changes to the transaction, and returns how many there are.
  uint64_t Finish(Transaction& transaction) const;

 private:
  absl::Status Put(const v1::PutInstances& put);
  absl::Status Remove(const v1::RemoveInstance& remove);
  // Where the placements have it, if they do.
  absl::StatusOr<std::optional<glm::dvec3>> Locate(uint64_t id, const glm::dvec3& near);

  bool in_base() const;
  const InstanceEdits& stored() const { return in_base() ? *view_.instances.base : *view_.instances.own; }
  // Both are null if there is none.
  const InstanceEdit* Current(uint64_t id) const;
  const InstanceEdit* Beneath(uint64_t id) const;
  // Keeps no record of what would be so without one.
  void Set(InstanceEdit edit);

  const View& view_;
  TerrainGround ground_;
  InstanceEdits::Changes changes_;
};

}  // namespace vicinity
