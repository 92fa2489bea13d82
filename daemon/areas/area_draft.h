#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "daemon/space/area_view.h"
#include "daemon/store/store.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

// One edit's changes to the marks of an overlay or of the base. The write mutex is held for as long as it
// lives. One thread.
class AreaDraft {
 public:
  AreaDraft(const Store& store, std::string overlay, std::shared_ptr<const AreaView> view)
      : store_(store), overlay_(std::move(overlay)), view_(std::move(view)) {}

  // As it was before the edit.
  const AreaView& view() const { return *view_; }
  // In the world, with the moves so far.
  absl::StatusOr<Pose> PoseOf(const std::string& name) const;
  // NotFound if its node names a mesh that the world does not have.
  absl::Status CheckMesh(const v1::Object& object) const;

  // An object that is or was in it has changed. It need not exist.
  void Touch(const std::string& name);
  absl::Status Move(const v1::MoveArea& move);
  // For the base: makes an overlay's moves, and returns how many marks they change. Unless `force`, Aborted
  // if the base has moved or lost one of those since.
  absl::StatusOr<uint64_t> Fold(const std::string& overlay, const AreaEdits& edits, bool force);

  // Adds the changes to the batch. Returns Transaction::areas.
  absl::StatusOr<std::optional<std::string>> Finish(Batch& batch) const;

 private:
  AreaEdit& EditOf(const AreaMark& mark);
  Pose PoseOf(const AreaMark& mark) const;

  const Store& store_;
  const std::string overlay_;
  const std::shared_ptr<const AreaView> view_;
  AreaEdits changed_;
  std::set<ItemKey> touched_;
};

}  // namespace vicinity
