// What the files of this folder share, and all that includes RocksDB.
#pragma once

#include <rocksdb/compaction_filter.h>
#include <rocksdb/db.h>

#include <atomic>
#include <filesystem>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "daemon/store/store.h"

namespace vicinity {

absl::Status Check(const rocksdb::Status& status);

// Drops, in any compaction, the payloads that a collection under way has not marked.
class Sweeper final : public rocksdb::CompactionFilter {
 public:
  // From here on, Spare() counts.
  void Begin();
  void Spare(const ContentHash& hash);
  // From here on, payloads are dropped.
  void Sweep(Store::Marks marks);
  void End();

  bool Filter(int level, const rocksdb::Slice& key, const rocksdb::Slice& value, std::string* new_value,
              bool* value_changed) const override;
  const char* Name() const override { return "vicinity.Sweeper"; }

 private:
  enum class Phase : uint8_t { kIdle, kMarking, kSweeping };

  mutable std::mutex mutex_;
  Phase phase_ = Phase::kIdle;
  Store::Marks marks_;
};

struct Database {
  // ResourceExhausted unless the disk has room for this much, and a little for RocksDB's own files. Refusing
  // a write is better than failing in it, after which RocksDB takes no more until it has recovered.
  absl::Status CheckRoom(uint64_t bytes) const;
  std::filesystem::path staging() const { return directory / "staging"; }

  std::filesystem::path directory;
  Sweeper sweeper;
  // Shared by writes, so that each is either in a collection's snapshot or spared by it.
  std::shared_mutex writing_payloads;
  std::unique_ptr<rocksdb::DB> db;
  std::unique_ptr<rocksdb::ColumnFamilyHandle> records;
  std::unique_ptr<rocksdb::ColumnFamilyHandle> payloads;

  std::mutex held_mutex;
  absl::flat_hash_map<ContentHash, std::weak_ptr<const std::string>> held;

  // Payload bytes that were in use at the last collection, and that have been written since.
  std::atomic<uint64_t> live_bytes = 0;
  std::atomic<uint64_t> written_bytes = 0;
};

// As Store::GetPayload(), but only one that is written.
absl::StatusOr<std::string> ReadPayload(const Database& database, const ContentHash& hash);

}  // namespace vicinity
