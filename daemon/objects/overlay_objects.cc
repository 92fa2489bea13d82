#include "daemon/objects/overlay_objects.h"

#include "absl/strings/str_cat.h"
#include "common/overlay_name.h"
#include "daemon/store/keys.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

v1::ObjectEdit ToEdit(StoredObject stored) {
  const store::ObjectEntry entry = stored.entry.value_or(store::ObjectEntry());
  v1::ObjectEdit edit;
  edit.set_original(entry.original());
  edit.set_removed(!stored.object);
  if (stored.object) {
    *edit.mutable_object() = *std::move(stored.object);
  } else {
    edit.mutable_object()->set_id(entry.removed_id());
  }
  return edit;
}

}  // namespace

absl::Status FoldObjects(const ObjectTable& overlay, const AreaView& areas, bool force, ObjectDraft& base) {
  std::vector<std::string> conflicts;
  VIC_RETURN_IF_ERROR(overlay.ForEach([&](const ItemKey& key, StoredObject stored) {
    const absl::StatusOr<StoredObject> under = overlay.Base().Get(key);
    if (!under.ok()) return under.status();
    if (stored.object) overlay.Refresh(key, *stored.object);
    const uint64_t hash = stored.hash();
    const v1::ObjectEdit edit = ToEdit(std::move(stored));
    if (const std::string& area = edit.object().area();
        !area.empty() && areas.Find(AreaKey(area)) == nullptr) {
      return force ? absl::OkStatus()
                   : absl::AbortedError(absl::StrCat(
                         "The base has lost ", AreaName(area), ", in which ", OverlayName(overlay.overlay()),
                         " has ", ObjectName(edit.object().id()),
                         ". Nothing was committed. To leave out such objects, force the commit (--force)."));
    }
    if (under->hash() != edit.original() && under->hash() != hash) conflicts.push_back(edit.object().id());
    base.Set(edit.object().id(), edit.removed() ? std::nullopt : std::optional(edit.object()));
    return absl::OkStatus();
  }));
  if (force || conflicts.empty()) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat(
      "The base has changed ", ObjectName(std::ranges::min(conflicts)),
      conflicts.size() == 1 ? "" : absl::StrCat(" and ", conflicts.size() - 1, " more"), " since ",
      OverlayName(overlay.overlay()), " edited ", conflicts.size() == 1 ? "it" : "them",
      ". Nothing was committed. To let the overlay win, force the commit (--force)."));
}

absl::Status ExportObjects(const ObjectTable& overlay,
                           const std::function<absl::Status(const v1::OverlayPart&)>& send) {
  return overlay.ForEach([&](const ItemKey&, StoredObject stored) {
    v1::OverlayPart part;
    *part.mutable_object() = ToEdit(std::move(stored));
    return send(part);
  });
}

absl::Status AddObjectEdit(v1::ObjectEdit edit, ObjectEdits& edits) {
  v1::Object& object = *edit.mutable_object();
  VIC_RETURN_IF_ERROR(ValidateObject(object));
  Normalise(object);
  object.clear_transient();
  edits[ObjectKey(object.id())] = edit;
  return absl::OkStatus();
}

void WriteObjectEdits(const std::string& overlay, const ObjectEdits& edits, Batch& batch) {
  if (edits.empty()) return;
  store::ObjectSummary summary;
  for (const auto& [key, edit] : edits) {
    store::ObjectEntry entry;
    entry.set_original(edit.original());
    if (edit.removed()) entry.set_removed_id(edit.object().id());
    RewriteObject(overlay, key, {}, {entry, edit.removed() ? std::nullopt : std::optional(edit.object())},
                  summary, [&](std::string name, std::optional<std::string> value) {
                    batch.Set(std::move(name), std::move(value));
                  });
  }
  batch.Put(ObjectSummaryKey(overlay), summary.SerializeAsString());
}

}  // namespace vicinity
