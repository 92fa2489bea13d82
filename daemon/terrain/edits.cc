#include "daemon/terrain/edits.h"

#include "absl/strings/str_cat.h"
#include "common/overlay_name.h"
#include "daemon/store/keys.h"
#include "proto/status_macros.h"

namespace vicinity {

absl::StatusOr<Edits> Edits::Load(std::string overlay, std::shared_ptr<const Snapshot> snapshot,
                                  const Rect& extent) {
  std::vector<PatchIndex::Entry> entries;
  VIC_RETURN_IF_ERROR(snapshot->Scan(PatchPrefix(overlay), [&](std::string_view, std::string_view bytes) {
    const absl::StatusOr<PatchOutline> outline = PatchOutline::Parse(bytes);
    if (!outline.ok())
      return absl::DataLossError(absl::StrCat("A patch of ", OverlayName(overlay), " is damaged."));
    entries.emplace_back(*outline, bytes);
    return absl::OkStatus();
  }));
  return Edits{std::move(overlay), std::move(snapshot), PatchIndex().With(std::move(entries)), extent};
}

bool Edits::SomeHidden(const RegionFormat& base) const {
  const Rect data = DataOf(base.grid).Union(extent);
  const auto check = [&](const PatchIndex::Entry& entry) -> absl::Status {
    if (!base.IndexOf(entry.layer)) return absl::NotFoundError("");
    if (data.Intersect(entry.bounds) == entry.bounds) return absl::OkStatus();
    VIC_ASSIGN_OR_RETURN(const Patch patch, Read(entry));
    return patch.CountChangedOutside(data) == 0 ? absl::OkStatus() : absl::OutOfRangeError("");
  };
  return !patches.ForEach(patches.bounds(), check).ok();
}

absl::StatusOr<std::string> Edits::ReadBytes(const PatchIndex::Entry& entry) const {
  if (entry.draft != nullptr) return *entry.draft;
  VIC_ASSIGN_OR_RETURN(std::optional<std::string> bytes,
                       snapshot->Get(PatchKey(overlay, entry.x, entry.z, entry.layer)));
  if (!bytes) return absl::DataLossError(absl::StrCat("A patch of ", OverlayName(overlay), " is missing."));
  return *std::move(bytes);
}

absl::StatusOr<Patch> Edits::Read(const PatchIndex::Entry& entry) const {
  VIC_ASSIGN_OR_RETURN(const std::string bytes, ReadBytes(entry));
  return Patch::Parse(bytes);
}

PatchIndex::Entry DraftOf(const Patch& patch) {
  const auto bytes = std::make_shared<const std::string>(patch.Serialize());
  PatchIndex::Entry entry(patch, *bytes);
  entry.draft = bytes;
  return entry;
}

}  // namespace vicinity
