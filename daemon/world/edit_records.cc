#include "daemon/world/edit_records.h"

#include "daemon/store/keys.h"
#include "daemon/store/overlay_record.h"
#include "proto/convert_edit.h"

namespace vicinity {

absl::Status NoTerrain() {
  return absl::FailedPreconditionError("The world has no terrain to edit. Import or generate one first.");
}

void PutOverlayRecord(const Edits& edits, Batch& batch) {
  store::OverlayRecord record;
  record.set_edited_samples(edits.patches.count());
  if (!edits.extent.empty()) *record.mutable_extent() = ToProto(edits.extent);
  PutOverlayRecord(edits.overlay, std::move(record), batch);
}

Edits PutDrafts(Edits edits, std::vector<PatchIndex::Entry> drafts, Batch& batch) {
  for (PatchIndex::Entry& entry : drafts)
    batch.Put(PatchKey(edits.overlay, entry.x, entry.z, entry.layer), *std::exchange(entry.draft, nullptr));
  edits.patches = edits.patches.With(std::move(drafts));
  return edits;
}

}  // namespace vicinity
