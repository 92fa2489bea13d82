#include "daemon/transfer/object_import.h"

#include "absl/strings/str_cat.h"
#include "common/overlay_name.h"
#include "daemon/store/keys.h"
#include "proto/area.h"
#include "proto/convert.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

std::string AtLine(uint64_t line) { return absl::StrCat("Line ", line, ": "); }

}  // namespace

struct ObjectImport::Merge {
  const ObjectTable base;
  RecordStage& records;
  store::ObjectSummary summary;
  const uint64_t stamp;
  const bool base_is_empty = summary.levels() == 0;
  LinkCheck links{base};
  v1::ImportObjectsResponse response;
  // The committed edits that it would overwrite, and the one on the earliest line.
  uint64_t conflicts = 0;
  std::pair<uint64_t, std::string> first_conflict = {UINT64_MAX, ""};
};

absl::StatusOr<std::unique_ptr<ObjectImport>> ObjectImport::Start(World& world,
                                                                  const v1::ImportObjectsStart& start) {
  VIC_RETURN_IF_ERROR(CheckProtocolVersion(start.protocol_version(), kProtocolVersion));
  VIC_ASSIGN_OR_RETURN(std::unique_lock<std::timed_mutex> lock, world.LockForImport());
  return std::unique_ptr<ObjectImport>(new ObjectImport(world, std::move(lock), start.force()));
}

absl::Status ObjectImport::Add(const v1::ImportedObjects& objects) {
  if (objects.lines_size() != objects.objects_size())
    return absl::InvalidArgumentError("An import needs one line number for each object.");
  for (int i = 0; i < objects.objects_size(); ++i) {
    v1::Object object = objects.objects(i);
    object.clear_transient();
    if (const absl::Status valid = ValidateObject(object); !valid.ok())
      return {valid.code(), absl::StrCat(AtLine(objects.lines(i)), valid.message())};
    if (!object.area().empty() || object.has_node())
      return absl::InvalidArgumentError(AtLine(objects.lines(i)) +
                                        "Only ImportAreas takes an area or a node.");
    Normalise(object);
    for (const std::string& id : object.dependencies()) needed_.insert(ObjectKey(id));
    std::string key;
    AppendObjectKey(key, ObjectKey(object.id()));
    AppendBigEndian(key, objects.lines(i));
    AppendBigEndian(key, added_++);
    VIC_RETURN_IF_ERROR(objects_.Add(key, object.SerializeAsString()));
  }
  return absl::OkStatus();
}

absl::Status ObjectImport::MergeObject(Merge& merge, const ItemKey& key, uint64_t line,
                                       v1::Object object) const {
  VIC_ASSIGN_OR_RETURN(const StoredObject before,
                       merge.base_is_empty ? StoredObject{} : merge.base.GetForReplacing(key));
  v1::ImportObjectsResponse& response = merge.response;
  const bool edited = before.entry && before.entry->edited();
  if (edited && !force_ && before.entry->original() == StoredHash(object)) {
    response.set_unchanged(response.unchanged() + 1);
    if (before.hash() != before.entry->original()) response.set_kept_edits(response.kept_edits() + 1);
    return absl::OkStatus();
  }
  if (before.object && !before.object->area().empty() && !force_) {
    return absl::FailedPreconditionError(absl::StrCat(
        AtLine(line), "The ", ObjectName(object.id()), " belongs to ", AreaName(before.object->area()),
        ". Nothing was imported. To replace it, force the import (--force)."));
  }
  if (!object.dependencies().empty() || needed_.contains(key) ||
      (before.object && !before.object->dependencies().empty()))
    merge.links.Put(key, object, AtLine(line));
  const bool same = before.object && before.hash() == StoredHash(object);

  if (same) {
    response.set_unchanged(response.unchanged() + 1);
    if (!edited) return absl::OkStatus();
  } else if (before.object) {
    response.set_replaced(response.replaced() + 1);
  } else {
    response.set_added(response.added() + 1);
  }
  if (edited && !same) {
    ++merge.conflicts;
    merge.first_conflict = std::min(merge.first_conflict, {line, object.id()});
  }
  store::ObjectEntry entry;
  if (before.entry) entry.set_stamp(merge.stamp);
  absl::Status status;
  RewriteObject(kBaseOverlay, key, before, {entry, std::move(object)}, merge.summary,
                [&](const std::string& name, const std::optional<std::string>& value) {
                  status.Update(merge.records.Add(name, value));
                });
  return status;
}

absl::StatusOr<v1::ImportObjectsResponse> ObjectImport::Commit(const std::function<bool()>& cancelled) {
  const std::lock_guard writing(world_.write_mutex());
  ObjectStore& objects = world_.objects();
  const uint64_t stamp = objects.NewStamp();
  VIC_RETURN_IF_ERROR(objects.StoreAllMoves());
  const ObjectTable base = objects.Table(kBaseOverlay);
  VIC_ASSIGN_OR_RETURN(const store::ObjectSummary summary, base.Summary());
  RecordStage records(world_.store(), "records");
  Merge merge = {base, records, summary, stamp};

  ItemKey last_key;
  uint64_t last_line = 0;
  uint64_t count = 0;
  const auto stop = [] {
    return absl::CancelledError("The import was cancelled, so no object has changed.");
  };
  VIC_RETURN_IF_ERROR(objects_.Drain([&](std::string_view name, std::optional<std::string_view> value) {
    const ItemKey key = TrailingObjectKey(name.substr(0, 16));
    const uint64_t line = ReadBigEndian(name.substr(16));
    v1::Object object;
    object.ParseFromString(std::string(value.value_or("")));
    if (std::exchange(last_key, key) == key) {
      return absl::InvalidArgumentError(absl::StrCat(AtLine(line), "The ", ObjectName(object.id()),
                                                     " is on line ", last_line, " already."));
    }
    last_line = line;
    ++count;
    return count % 4096 == 0 && cancelled() ? stop() : MergeObject(merge, key, line, std::move(object));
  }));
  if (merge.conflicts > 0 && !force_) {
    return absl::FailedPreconditionError(
        absl::StrCat(AtLine(merge.first_conflict.first), "The import would overwrite a committed edit to ",
                     ObjectName(merge.first_conflict.second),
                     merge.conflicts == 1 ? "" : absl::StrCat(", and to ", merge.conflicts - 1, " more"),
                     ". Nothing was imported. To overwrite, force the import (--force)."));
  }
  VIC_RETURN_IF_ERROR(merge.links.Run());
  if (cancelled()) return stop();

  VIC_RETURN_IF_ERROR(records.Add(ObjectSummaryKey(kBaseOverlay), merge.summary.SerializeAsString()));
  VIC_RETURN_IF_ERROR(records.Ingest());
  objects.Replaced(kBaseOverlay, stamp, /*continues=*/true);

  merge.response.set_objects(merge.summary.count());
  return merge.response;
}

}  // namespace vicinity
