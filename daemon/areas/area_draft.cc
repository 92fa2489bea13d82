#include "daemon/areas/area_draft.h"

#include "absl/strings/str_cat.h"
#include "common/overlay_name.h"
#include "daemon/areas/area_records.h"
#include "daemon/areas/asset_table.h"
#include "daemon/store/keys.h"
#include "proto/convert.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"

namespace vicinity {

absl::StatusOr<Pose> AreaDraft::PoseOf(const std::string& name) const {
  const PlacedArea* area = view_->Find(AreaKey(name));
  if (area == nullptr) return NoSuchArea(name);
  return PoseOf(*area->mark);
}

Pose AreaDraft::PoseOf(const AreaMark& mark) const {
  const auto edit = changed_.find(mark.key);
  const Pose& local =
      edit != changed_.end() && edit->second.Moves(mark) ? *edit->second.pose : view_->LocalPose(mark);
  const PlacedArea* parent = view_->ParentOf(mark);
  return parent != nullptr ? PoseOf(*parent->mark).ToWorld(local) : local;
}

absl::Status AreaDraft::CheckMesh(const v1::Object& object) const {
  if (!object.node().has_mesh()) return absl::OkStatus();
  VIC_ASSIGN_OR_RETURN(const std::optional<v1::Asset> asset,
                       FindAsset(store_, FromProto(object.node().mesh())));
  if (asset && asset->has_mesh()) return absl::OkStatus();
  return absl::NotFoundError(
      absl::StrCat("The ", ObjectName(object.id()), " names a mesh that the world does not have."));
}

AreaEdit& AreaDraft::EditOf(const AreaMark& mark) {
  const auto known = view_->edits().find(mark.key);
  return changed_
      .try_emplace(mark.key, known != view_->edits().end() ? known->second : AreaEdit{.name = mark.name})
      .first->second;
}

void AreaDraft::Touch(const std::string& name) {
  if (name.empty()) return;
  const PlacedArea* area = view_->Find(AreaKey(name));
  if (area == nullptr ||
      (overlay_ == kBaseOverlay ? area->mark->edited : view_->edits().contains(area->mark->key)))
    return;
  EditOf(*area->mark);
  touched_.insert(area->mark->key);
}

absl::Status AreaDraft::Move(const v1::MoveArea& move) {
  const PlacedArea* area = view_->Find(AreaKey(move.name()));
  if (area == nullptr) return NoSuchArea(move.name());
  const AreaMark& mark = *area->mark;
  const PlacedArea* parent = view_->ParentOf(mark);
  const Pose world = FromProto(move.pose()).Normalised();
  const Pose local = (parent != nullptr ? PoseOf(*parent->mark).ToLocal(world) : world).Normalised();
  if (!world.valid() || !local.valid()) {
    return absl::InvalidArgumentError(absl::StrCat("The position and orientation of ", AreaName(mark.name),
                                                   " must be finite, and within ", kMaxCoordinate,
                                                   " of zero and of its parent."));
  }
  if (world == PoseOf(mark)) return absl::OkStatus();
  AreaEdit& edit = EditOf(mark);
  if (!edit.Moves(mark)) edit.original = mark.local;
  edit.parent = parent != nullptr ? parent->mark->name : "";
  edit.pose = local;
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> AreaDraft::Fold(const std::string& overlay, const AreaEdits& edits, bool force) {
  uint64_t moved = 0;
  for (const auto& [key, edit] : edits) {
    const PlacedArea* area = view_->Find(key);
    const bool applies = area != nullptr && edit.Moves(*area->mark);
    if (!edit.pose || (applies && area->mark->local == *edit.pose)) continue;
    if (!force && (!applies || area->mark->local != edit.original)) {
      return absl::AbortedError(absl::StrCat(
          "The base has ", area == nullptr ? "lost " : "moved ", AreaName(edit.name), " since ",
          OverlayName(overlay),
          " moved it. Nothing was committed. To let the overlay win, force the commit (--force)."));
    }
    if (!applies) continue;
    EditOf(*area->mark) = edit;
    ++moved;
  }
  return moved;
}

absl::StatusOr<std::optional<std::string>> AreaDraft::Finish(Batch& batch) const {
  for (const auto& [key, edit] : changed_) {
    if (overlay_ != kBaseOverlay) {
      batch.Put(AreaEditKey(overlay_, edit.name), ToProto(edit).SerializeAsString());
      continue;
    }
    VIC_ASSIGN_OR_RETURN(std::optional<store::AreaRecord> record, ReadAreaRecord(store_, edit.name));
    if (!record)
      return absl::DataLossError(absl::StrCat("The record of ", AreaName(edit.name), " is damaged."));
    if (touched_.contains(key)) record->set_edited(true);
    if (edit.pose && !record->has_imported()) *record->mutable_imported() = record->area().pose();
    if (edit.pose) ToProto(*edit.pose, *record->mutable_area()->mutable_pose());
    batch.Put(AreaRecordKey(edit.name), record->SerializeAsString());
  }
  return changed_.empty() ? std::nullopt : std::optional(overlay_);
}

}  // namespace vicinity
