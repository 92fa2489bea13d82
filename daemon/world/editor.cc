#include "daemon/world/editor.h"

#include "absl/strings/str_cat.h"
#include "common/overlay_name.h"
#include "daemon/objects/object_draft.h"
#include "daemon/store/keys.h"
#include "daemon/terrain/fold.h"
#include "daemon/terrain/terrain_draft.h"
#include "daemon/world/edit_records.h"
#include "daemon/world/instance_draft.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

// A kind of change that is not known counts too, and is refused there.
bool ConcernsGround(const v1::Change& change) {
  return !ObjectDraft::Concerns(change) && !InstanceDraft::Concerns(change);
}

absl::Status MakeChanges(std::span<const v1::ApplyRequest> requests, const TerrainView& view,
                         TerrainDraft& draft) {
  for (const v1::ApplyRequest& request : requests) {
    for (const v1::RegionRevision& expected : request.expected())
      VIC_RETURN_IF_ERROR(CheckRevision(view, expected));
    for (const v1::Change& change : request.changes()) {
      if (!ConcernsGround(change)) continue;
      VIC_RETURN_IF_ERROR(change.has_write_samples() ? draft.Write(change.write_samples())
                          : change.has_add_region()  ? draft.Add(change.add_region())
                          : change.has_remove_region()
                              ? draft.Remove(change.remove_region())
                              : absl::UnimplementedError("The edit has a kind of change that this daemon "
                                                         "does not know. Upgrade the daemon."));
    }
  }
  return draft.Finish();
}

absl::Status MakeChanges(std::span<const v1::ApplyRequest> requests, ObjectDraft& draft,
                         InstanceDraft& instances) {
  for (const v1::ApplyRequest& request : requests) {
    for (const v1::ObjectRevision& expected : request.expected_objects())
      VIC_RETURN_IF_ERROR(draft.Expect(expected));
    for (const v1::Change& change : request.changes()) {
      if (ObjectDraft::Concerns(change)) VIC_RETURN_IF_ERROR(draft.Make(change));
      if (InstanceDraft::Concerns(change)) VIC_RETURN_IF_ERROR(instances.Make(change));
    }
  }
  return absl::OkStatus();
}

bool ConcernsObjects(const v1::ApplyRequest& request) {
  return std::ranges::any_of(request.changes(), ObjectDraft::Concerns);
}

bool MovesAreas(const v1::ApplyRequest& request) {
  return std::ranges::any_of(request.changes(), &v1::Change::has_move_area);
}

bool ConcernsTerrain(const v1::ApplyRequest& request) {
  return !request.expected().empty() || std::ranges::any_of(request.changes(), ConcernsGround);
}

}  // namespace

absl::Status Editor::Once(const v1::Attempt& attempt, absl::FunctionRef<absl::Status(Transaction&)> change) {
  const std::lock_guard lock(world_.write_mutex());
  Transaction transaction;
  if (attempt.writer().empty()) return change(transaction);
  if (attempt.writer().size() != kWriterBytes)
    return absl::InvalidArgumentError(absl::StrCat("A writer's id has ", kWriterBytes, " bytes."));
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> last,
                       world_.store().GetRecord(WriterKey(attempt.writer())));
  store::WriterRecord record;
  if (last && record.ParseFromString(*last) && attempt.number() <= record.number()) return absl::OkStatus();
  record.set_number(attempt.number());
  record.set_modified(UnixSeconds());
  transaction.batch.Put(WriterKey(attempt.writer()), record.SerializeAsString());
  return change(transaction);
}

absl::Status Editor::Apply(std::span<const v1::ApplyRequest> requests) {
  const std::string& name = requests[0].overlay();
  if (name == kBaseOverlay) VIC_RETURN_IF_ERROR(world_.store().CheckBaseWritable());
  VIC_ASSIGN_OR_RETURN(const std::shared_ptr<Overlay> overlay, world_.OpenOverlay(name));

  return Once(requests[0].attempt(), [&](Transaction& transaction) -> absl::Status {
    if (std::ranges::any_of(requests, ConcernsObjects))
      VIC_RETURN_IF_ERROR(world_.objects().StoreMovesAround(name));
    // Frequent moves that were sent again after a crash would be read against the new mark.
    if (std::ranges::any_of(requests, MovesAreas)) VIC_RETURN_IF_ERROR(world_.objects().StoreMoves(name));
    const std::shared_ptr<const View> view = overlay->view();
    AreaDraft areas(world_.store(), name, view->areas);
    InstanceDraft instances(*view);
    ObjectDraft objects(world_.objects(), areas, name);
    VIC_RETURN_IF_ERROR(MakeChanges(requests, objects, instances));
    instances.Finish(transaction);

    VIC_ASSIGN_OR_RETURN(const uint64_t changed, objects.Finish(transaction.batch));
    VIC_ASSIGN_OR_RETURN(transaction.areas, areas.Finish(transaction.batch));
    if (std::ranges::any_of(requests, ConcernsTerrain)) {
      VIC_RETURN_IF_ERROR(EditTerrain(requests, *view, transaction));
    } else if (changed > 0 || transaction.areas || transaction.instances) {
      VIC_RETURN_IF_ERROR(TouchOverlayRecord(world_.store(), name, transaction.batch));
    }
    VIC_RETURN_IF_ERROR(world_.Commit(std::move(transaction)));
    objects.Announce();
    return absl::OkStatus();
  });
}

absl::Status Editor::EditTerrain(std::span<const v1::ApplyRequest> requests, const View& view,
                                 Transaction& transaction) {
  if (view.terrain == nullptr) return NoTerrain();
  TerrainDraft draft(*view.terrain);
  VIC_RETURN_IF_ERROR(MakeChanges(requests, *view.terrain, draft));
  if (view.edits.overlay == kBaseOverlay) return MakeBase(draft.view(), transaction).status();
  std::vector<PatchIndex::Entry> drafts;
  for (const auto& [key, entry] : draft.patches()) drafts.push_back(entry);
  transaction.edits = PutDrafts(view.edits, std::move(drafts), transaction.batch);
  transaction.edits->extent = draft.view().edits().extent;
  transaction.samples = draft.written();
  PutOverlayRecord(*transaction.edits, transaction.batch);
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> Editor::MakeBase(const TerrainView& view, Transaction& transaction) {
  VIC_ASSIGN_OR_RETURN(const Fold fold, FoldIntoBase(view, world_.store(), transaction.batch));
  transaction.base = fold.record;
  transaction.samples.emplace();
  for (const RegionId& id : fold.changed) transaction.samples->push_back(SpanOf(view.grid(), id));
  // Another overlay may have extended the terrain as far already, and still have other coarse edges now.
  if (view.grid() != view.base().grid()) transaction.samples.reset();
  return fold.changed.size();
}

}  // namespace vicinity
