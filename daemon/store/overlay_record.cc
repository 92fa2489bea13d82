#include "daemon/store/overlay_record.h"

#include <chrono>

#include "absl/strings/str_cat.h"
#include "common/overlay_name.h"
#include "daemon/store/keys.h"
#include "proto/status_macros.h"

namespace vicinity {

int64_t UnixSeconds() { return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()); }

absl::StatusOr<std::vector<std::string>> OverlayNames(const Snapshot& snapshot) {
  const std::string prefix = OverlayKey("");
  std::vector<std::string> names;
  VIC_RETURN_IF_ERROR(snapshot.Scan(prefix, [&](std::string_view key, std::string_view) {
    names.emplace_back(key.substr(prefix.size()));
    return absl::OkStatus();
  }));
  return names;
}

absl::StatusOr<std::optional<store::OverlayRecord>> ReadOverlayRecord(const Store& store,
                                                                      const std::string& name) {
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> bytes, store.GetRecord(OverlayKey(name)));
  store::OverlayRecord record;
  if (bytes && !record.ParseFromString(*bytes))
    return absl::DataLossError(absl::StrCat("The record of ", OverlayName(name), " is damaged."));
  return bytes ? std::optional(record) : std::nullopt;
}

void PutOverlayRecord(const std::string& name, store::OverlayRecord record, Batch& batch) {
  record.set_modified(UnixSeconds());
  record.set_renewed(record.modified());
  batch.Put(OverlayKey(name), record.SerializeAsString());
}

absl::Status TouchOverlayRecord(const Store& store, const std::string& name, Batch& batch) {
  if (name == kBaseOverlay) return absl::OkStatus();
  VIC_ASSIGN_OR_RETURN(const std::optional<store::OverlayRecord> record, ReadOverlayRecord(store, name));
  PutOverlayRecord(name, record.value_or(store::OverlayRecord()), batch);
  return absl::OkStatus();
}

}  // namespace vicinity
