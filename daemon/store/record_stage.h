#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "daemon/store/store.h"

namespace vicinity {

// Sorts any number of records in bounded memory, in files beside the database, and can make them part of it
// all at once. Not while a PayloadStage lives. One thread.
class RecordStage {
 public:
  // Without a value, the record is deleted.
  using Visitor =
      absl::FunctionRef<absl::Status(std::string_view key, std::optional<std::string_view> value)>;

  // `name` differs from those of the store's other stages.
  RecordStage(Store& store, const std::string& name);
  RecordStage(const RecordStage&) = delete;
  RecordStage& operator=(const RecordStage&) = delete;
  ~RecordStage();

  // Each key once.
  absl::Status Add(std::string_view key, std::optional<std::string_view> value);

  // Nothing may follow either. In key order, until `visit` fails.
  absl::Status Drain(Visitor visit);
  // Atomic and durable.
  absl::Status Ingest();

 private:
  absl::Status WriteRun();

  Database& database_;
  const std::filesystem::path folder_;
  std::string buffer_;
  std::vector<uint32_t> offsets_;
  size_t runs_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace vicinity
