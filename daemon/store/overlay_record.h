// The record that says an overlay exists, and when it last changed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "daemon/store/store.h"
#include "vicinity/store/records.pb.h"

namespace vicinity {

// As the times in records count.
int64_t UnixSeconds();

// Of all that are stored, scratch ones too, in order. The base is not among them.
absl::StatusOr<std::vector<std::string>> OverlayNames(const Snapshot& snapshot);
// Empty if the overlay is not stored.
absl::StatusOr<std::optional<store::OverlayRecord>> ReadOverlayRecord(const Store& store,
                                                                      const std::string& name);
// As modified now.
void PutOverlayRecord(const std::string& name, store::OverlayRecord record, Batch& batch);
// The same for the stored one, or a new one. Does nothing for the base.
absl::Status TouchOverlayRecord(const Store& store, const std::string& name, Batch& batch);

}  // namespace vicinity
