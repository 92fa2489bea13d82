// What the files of Editor share.
#pragma once

#include <vector>

#include "absl/status/status.h"
#include "daemon/store/store.h"
#include "daemon/terrain/edits.h"

namespace vicinity {

inline constexpr size_t kWriterBytes = 16;

absl::Status NoTerrain();

void PutOverlayRecord(const Edits& edits, Batch& batch);
// Returns `edits` as they are once the batch, to which it adds the drafts, is written.
Edits PutDrafts(Edits edits, std::vector<PatchIndex::Entry> drafts, Batch& batch);

}  // namespace vicinity
