#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "proto/hash.h"

namespace vicinity {

// A world's RocksDB: small records by key, and immutable payloads by content hash. Any thread.
class Store {
 public:
  // No other process may have it open.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const std::filesystem::path& directory, bool create);
  ~Store();

  // Empty if there is no such record.
  absl::StatusOr<std::optional<std::string>> GetRecord(std::string_view key) const;
  // DataLoss if the payload is missing or its bytes do not have this hash.
  absl::StatusOr<std::string> GetPayload(const ContentHash& hash) const;

  // Staged writes can be read at once, but a crash may lose them until the next Commit(). A payload that is
  // stored already is not written again.
  absl::Status StageRecord(std::string_view key, std::string_view value);
  absl::Status StagePayload(const ContentHash& hash, std::string_view bytes);
  // Makes all that is staged durable, and only then writes one record, durably.
  absl::Status Commit(std::string_view key, std::string_view value);

  // Deletes the records from `begin` up to, but not including, `end`.
  absl::Status DeleteRecords(std::string_view begin, std::string_view end);

 private:
  struct Database;
  explicit Store(std::unique_ptr<Database> database);

  const std::unique_ptr<Database> database_;
};

}  // namespace vicinity
