#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "proto/hash.h"

namespace rocksdb {
class Snapshot;
}

namespace vicinity {

struct Database;
class Pack;

// Writes that take effect together, in order.
class Batch {
 public:
  void Put(std::string key, std::string value) { records_.emplace_back(std::move(key), std::move(value)); }
  // `bytes` is about the size of the record, if that is known.
  void Delete(std::string key, size_t bytes = 0) {
    records_.emplace_back(std::move(key), std::nullopt);
    freed_bytes_ += bytes;
  }
  // Without a value, deletes it.
  void Set(std::string key, std::optional<std::string> value) {
    records_.emplace_back(std::move(key), std::move(value));
  }
  void PutPayload(const ContentHash& hash, std::shared_ptr<const std::string> bytes) {
    payloads_.emplace_back(hash, std::move(bytes));
  }

 private:
  friend class Store;

  std::vector<std::pair<std::string, std::optional<std::string>>> records_;
  std::vector<std::pair<ContentHash, std::shared_ptr<const std::string>>> payloads_;
  size_t freed_bytes_ = 0;
};

// The records as they were at one moment. It must not outlive its store. Any thread.
class Snapshot {
 public:
  using Visitor = absl::FunctionRef<absl::Status(std::string_view key, std::string_view value)>;

  explicit Snapshot(const Database& database);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

  // Empty if there is no such record.
  absl::StatusOr<std::optional<std::string>> Get(std::string_view key) const;
  // In key order, until `visit` fails.
  absl::Status Scan(std::string_view prefix, Visitor visit) const { return Scan(prefix, prefix, visit); }
  // The same, from the keys that start with `first` through those that start with `last`.
  absl::Status Scan(std::string_view first, std::string_view last, Visitor visit) const;

 private:
  const Database& database_;
  const rocksdb::Snapshot* const snapshot_;
};

// A world's RocksDB: small records by key, and immutable payloads by content hash. Any thread.
class Store {
 public:
  // A lazy write survives the daemon's death. It survives a power cut once a durable one has followed it.
  enum class Durability : uint8_t { kLazy, kDurable };
  // Payloads and their sizes.
  using Marks = absl::flat_hash_map<ContentHash, uint32_t>;

  // No other process may have it open.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const std::filesystem::path& directory, bool create);
  ~Store();

  std::shared_ptr<const Snapshot> TakeSnapshot() const;
  // The latest. Empty if there is no such record.
  absl::StatusOr<std::optional<std::string>> GetRecord(std::string_view key) const;
  // DataLoss if the payload is missing or its bytes do not have this hash.
  absl::StatusOr<std::string> GetPayload(const ContentHash& hash) const;

  // ResourceExhausted if the disk is full.
  absl::Status Write(const Batch& batch, Durability durability);
  // Lazily deletes the records from `begin` up to, but not including, `end`, however many they are.
  absl::Status DeleteRecords(std::string_view begin, std::string_view end);
  // Lets GetPayload() find a payload that is not written, for as long as the result lives, which must not be
  // longer than the store.
  std::shared_ptr<const std::string> Hold(const ContentHash& hash, std::string bytes);

  // Calls `mark` for the payloads that are in use. If the others are a sixth of the whole or more, rewrites
  // the store without them. Payloads that are written meanwhile stay, and so do those that the holder of
  // `writers` writes and then names. One call at a time.
  absl::Status Collect(absl::FunctionRef<absl::Status(const Snapshot&, Marks&)> mark, std::mutex& writers,
                       std::atomic<bool>& cancelled);
  // Whether enough has been written since the last Collect() to make another worth its cost, or damage calls
  // for one.
  bool CollectionDue() const;

  // From here on the base is the pack in that folder, and cannot be written. Before any other thread has the
  // store.
  absl::Status Mount(const std::filesystem::path& folder);
  // Null unless one is mounted.
  const Pack* pack() const;
  // FailedPrecondition if one is.
  absl::Status CheckBaseWritable() const;

  // Reads all records and the pack, and compares their checksums. Payloads that are in use are checked when
  // they are read, and the others do not matter.
  absl::Status VerifyTables() const;
  // The same for every block of the database's own tables, in use or not.
  absl::Status VerifyFiles() const;
  // DataLoss if it was ever opened without the part of a log that was damaged, until the user clears that.
  absl::Status CheckLog() const;
  // Gives the files of a database that has all that was written before the call, in pieces, until `take`
  // fails. The first piece of each has its name. `share` of all the bytes has been given by then. It holds
  // `writers` only while it lists them, so that no import takes effect without its tables.
  absl::Status CopyFiles(
      std::mutex& writers,
      absl::FunctionRef<absl::Status(std::string_view name, std::string_view bytes, double share)> take)
      const;

 private:
  friend class PayloadStage;
  friend class RecordStage;
  explicit Store(std::unique_ptr<Database> database);

  const std::unique_ptr<Database> database_;
};

}  // namespace vicinity
