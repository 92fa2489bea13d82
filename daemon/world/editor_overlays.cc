// The part of Editor that lists, commits, copies and ends overlays.
#include "absl/strings/str_cat.h"
#include "common/overlay_name.h"
#include "daemon/areas/area_records.h"
#include "daemon/objects/overlay_objects.h"
#include "daemon/store/keys.h"
#include "daemon/terrain/fold.h"
#include "daemon/world/edit_records.h"
#include "daemon/world/editor.h"
#include "daemon/world/instance_draft.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

absl::Status RefuseBase(const std::string& name) {
  if (name != kBaseOverlay) return ValidateOverlayName(name);
  return absl::InvalidArgumentError("\"base\" is the world itself, not an overlay.");
}

}  // namespace

uint64_t Editor::EditedObjects(const std::string& name) const {
  return world_.objects().Table(name).Summary().value_or(store::ObjectSummary()).count();
}

uint64_t Editor::EditedAreas(const std::string& name) const {
  return LoadAreaEdits(*world_.store().TakeSnapshot(), name).value_or(AreaEdits()).size();
}

uint64_t Editor::EditedInstances(const std::string& name) const {
  uint64_t count = 0;
  const auto add = [&](std::string_view, std::string_view) {
    ++count;
    return absl::OkStatus();
  };
  return world_.store().TakeSnapshot()->Scan(InstanceEditPrefix(name), add).ok() ? count : 0;
}

absl::StatusOr<v1::ListOverlaysResponse> Editor::List(bool scratch) const {
  v1::ListOverlaysResponse response;
  // So that moves are counted, unless that means waiting for an import.
  if (const std::unique_lock lock(world_.write_mutex(), std::try_to_lock); lock)
    world_.objects().StoreAllMoves().IgnoreError();
  const std::string prefix = OverlayKey("");
  VIC_RETURN_IF_ERROR(
      world_.store().TakeSnapshot()->Scan(prefix, [&](std::string_view key, std::string_view bytes) {
        const std::string name(key.substr(prefix.size()));
        if (IsScratch(name) && !scratch) return absl::OkStatus();
        v1::Overlay& overlay = *response.add_overlays();
        overlay.set_name(name);
        overlay.set_clients(world_.ClientsOf(name));
        overlay.set_edited_objects(EditedObjects(name));
        overlay.set_edited_areas(EditedAreas(name));
        overlay.set_edited_instances(EditedInstances(name));
        // A damaged one is listed too, so that it can be discarded.
        if (store::OverlayRecord record; record.ParseFromString(std::string(bytes))) {
          overlay.set_modified(record.modified());
          overlay.set_edited_samples(record.edited_samples());
        }
        return absl::OkStatus();
      }));
  return response;
}

absl::Status Editor::Open(const v1::OpenOverlayRequest& request) {
  if (request.create()) VIC_RETURN_IF_ERROR(world_.CreateOverlay(request.name()));
  return request.name() == kBaseOverlay ? absl::OkStatus() : Find(request.name()).status();
}

absl::Status Editor::CheckExists(const std::string& name) const {
  VIC_RETURN_IF_ERROR(RefuseBase(name));
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> record, world_.store().GetRecord(OverlayKey(name)));
  if (record || world_.ClientsOf(name) > 0) return absl::OkStatus();
  return absl::NotFoundError(absl::StrCat("There is no overlay \"", name,
                                          "\". `vicinity overlay list --all` shows those that there are."));
}

absl::StatusOr<std::shared_ptr<Overlay>> Editor::Find(const std::string& name) {
  VIC_RETURN_IF_ERROR(CheckExists(name));
  return world_.OpenOverlay(name);
}

absl::StatusOr<v1::CommitOverlayResponse> Editor::Commit(const v1::CommitOverlayRequest& request,
                                                         const std::function<bool()>& cancelled) {
  VIC_RETURN_IF_ERROR(world_.store().CheckBaseWritable());
  // Other edits wait while the mutex is held, so the baking is done before. A failure will come up again.
  if (const auto early = Find(request.name()); early.ok() && (*early)->view()->terrain != nullptr)
    BakeAll(*(*early)->view()->terrain, cancelled).IgnoreError();
  if (cancelled()) return absl::CancelledError("The commit was cancelled.");

  v1::CommitOverlayResponse response;
  const auto commit = [&](Transaction& transaction) -> absl::Status {
    VIC_ASSIGN_OR_RETURN(const std::shared_ptr<Overlay> overlay, Find(request.name()));
    const uint64_t stamp = world_.objects().NewStamp();
    VIC_ASSIGN_OR_RETURN(const std::shared_ptr<const View> base, world_.ViewToRead(kBaseOverlay));
    InstanceDraft instances(*base);
    instances.Fold(*overlay->view()->instances.own);
    response.set_changed_instances(instances.Finish(transaction));
    AreaDraft areas(world_.store(), kBaseOverlay, base->areas);
    ObjectDraft objects(world_.objects(), areas, kBaseOverlay);
    VIC_RETURN_IF_ERROR(world_.objects().StoreAllMoves());
    VIC_RETURN_IF_ERROR(
        FoldObjects(world_.objects().Table(request.name()), areas.view(), request.force(), objects));
    const absl::StatusOr<uint64_t> folded = objects.Finish(transaction.batch);
    if (!folded.ok())
      return {folded.status().code(), absl::StrCat(folded.status().message(), " Nothing was committed.")};
    response.set_changed_objects(*folded);
    VIC_ASSIGN_OR_RETURN(const uint64_t marks,
                         areas.Fold(request.name(), overlay->view()->areas->edits(), request.force()));
    response.set_changed_areas(marks);
    VIC_ASSIGN_OR_RETURN(transaction.areas, areas.Finish(transaction.batch));
    if (const std::shared_ptr<const View> view = overlay->view(); !view->edits.empty()) {
      if (view->terrain == nullptr) return NoTerrain();
      if (!request.force()) VIC_RETURN_IF_ERROR(CheckConflicts(*view->terrain));
      VIC_ASSIGN_OR_RETURN(const uint64_t changed, MakeBase(*view->terrain, transaction));
      response.set_changed_regions(changed);
      response.set_extended(view->terrain->grid() != view->terrain->base().grid());
    }
    VIC_RETURN_IF_ERROR(ReplaceRecords(request.name(), transaction));
    if (*folded > 0) world_.objects().Replaced(kBaseOverlay, 0, /*continues=*/true);
    world_.objects().Replaced(request.name(), stamp, /*continues=*/true);
    return absl::OkStatus();
  };
  VIC_RETURN_IF_ERROR(Once(request.attempt(), commit));
  return response;
}

absl::Status Editor::Discard(const v1::DiscardOverlayRequest& request) {
  return Once(request.attempt(), [&](Transaction& transaction) {
    VIC_RETURN_IF_ERROR(CheckExists(request.name()));
    return Replace(request.name(), transaction);
  });
}

absl::Status Editor::CheckTarget(const std::string& name, bool replace) const {
  VIC_RETURN_IF_ERROR(RefuseBase(name));
  if (replace) return absl::OkStatus();
  VIC_RETURN_IF_ERROR(world_.objects().StoreMoves(name));
  VIC_ASSIGN_OR_RETURN(const std::optional<store::OverlayRecord> record, world_.ReadOverlay(name));
  if (!record || (record->edited_samples() == 0 && EditedObjects(name) == 0 && EditedAreas(name) == 0 &&
                  EditedInstances(name) == 0))
    return absl::OkStatus();
  return absl::AlreadyExistsError(
      absl::StrCat("There are edits in ", OverlayName(name),
                   " already. Choose another name, or ask to replace it (--force)."));
}

absl::Status Editor::Copy(const v1::CopyOverlayRequest& request) {
  return Once(request.attempt(), [&](Transaction& transaction) -> absl::Status {
    VIC_ASSIGN_OR_RETURN(const std::shared_ptr<Overlay> source, Find(request.from()));
    if (request.from() == request.to()) return absl::OkStatus();
    VIC_RETURN_IF_ERROR(CheckTarget(request.to(), request.force()));
    VIC_RETURN_IF_ERROR(world_.objects().StoreMoves(request.from()));
    // The derived records go along, so that a save loads without baking.
    VIC_RETURN_IF_ERROR(source->view()->cache->Save());
    return Replace(request.to(), transaction, [&](Batch& batch) -> absl::StatusOr<Edits> {
      const std::string prefix = OverlayPrefix(request.from());
      VIC_RETURN_IF_ERROR(
          world_.store().TakeSnapshot()->Scan(prefix, [&](std::string_view key, std::string_view value) {
            batch.Put(OverlayPrefix(request.to()).append(key.substr(prefix.size())), std::string(value));
            return absl::OkStatus();
          }));
      Edits edits = source->view()->edits;
      edits.overlay = request.to();
      return edits;
    });
  });
}

absl::Status Editor::Release(const v1::ReleaseRequest& request) {
  if (request.writer().size() != kWriterBytes || !(request.scratch().empty() || IsScratch(request.scratch())))
    return absl::InvalidArgumentError("A release names a writer, and no overlay but a scratch one.");
  return Once({}, [&](Transaction& transaction) {
    transaction.batch.Delete(WriterKey(request.writer()));
    return request.scratch().empty() ? world_.Commit(std::move(transaction))
                                     : Replace(request.scratch(), transaction);
  });
}

absl::Status Editor::Replace(const std::string& name, Transaction& transaction, const Fill& fill) {
  const uint64_t stamp = world_.objects().NewStamp();
  VIC_RETURN_IF_ERROR(ReplaceRecords(name, transaction, fill));
  world_.objects().Replaced(name, stamp, /*continues=*/false);
  return absl::OkStatus();
}

absl::Status Editor::ReplaceRecords(const std::string& name, Transaction& transaction, const Fill& fill) {
  // A damaged overlay cannot be opened, but it can be replaced.
  const absl::StatusOr<std::shared_ptr<Overlay>> overlay = world_.OpenOverlay(name);
  if (!absl::IsDataLoss(overlay.status())) VIC_RETURN_IF_ERROR(overlay.status());
  const auto replace = [&]() -> absl::Status {
    VIC_RETURN_IF_ERROR(world_.store().TakeSnapshot()->Scan(
        OverlayPrefix(name), [&](std::string_view key, std::string_view value) {
          transaction.batch.Delete(std::string(key), key.size() + value.size());
          return absl::OkStatus();
        }));
    transaction.batch.Delete(OverlayKey(name));
    transaction.edits = Edits{.overlay = name};
    transaction.derived_deleted = true;
    if (fill) {
      VIC_ASSIGN_OR_RETURN(transaction.edits, fill(transaction.batch));
      PutOverlayRecord(*transaction.edits, transaction.batch);
    }
    return world_.Commit(std::move(transaction));
  };
  VIC_RETURN_IF_ERROR(overlay.ok() ? std::shared_ptr((*overlay)->view()->cache)->DetachAfter(replace)
                                   : replace());
  world_.collector().Request();
  return absl::OkStatus();
}

absl::Status Editor::Expire(int64_t lease_seconds) {
  // A lease is renewed only now and then, so it runs that much longer.
  const int64_t renewal = std::min<int64_t>(3600, lease_seconds / 2);
  const int64_t now = UnixSeconds();
  const std::lock_guard lock(world_.write_mutex());
  const std::shared_ptr<const Snapshot> snapshot = world_.store().TakeSnapshot();
  const auto write = [&](const Batch& batch) {
    return world_.store().Write(batch, Store::Durability::kLazy);
  };
  VIC_RETURN_IF_ERROR(snapshot->Scan(WriterKey(""), [&](std::string_view key, std::string_view bytes) {
    store::WriterRecord record;
    if (record.ParseFromString(std::string(bytes)) && now - record.modified() <= lease_seconds + renewal)
      return absl::OkStatus();
    Batch batch;
    batch.Delete(std::string(key));
    return write(batch);
  }));
  return snapshot->Scan(OverlayKey({&kScratchMark, 1}), [&](std::string_view key, std::string_view bytes) {
    const std::string name(key.substr(OverlayKey("").size()));
    store::OverlayRecord record;
    const int64_t age = record.ParseFromString(std::string(bytes)) ? now - record.renewed() : 0;
    Transaction transaction;
    if (world_.ClientsOf(name) == 0)
      return age > lease_seconds + 2 * renewal ? Replace(name, transaction) : absl::OkStatus();
    if (age <= renewal) return absl::OkStatus();
    record.set_renewed(now);
    transaction.batch.Put(std::string(key), record.SerializeAsString());
    return write(transaction.batch);
  });
}

}  // namespace vicinity
