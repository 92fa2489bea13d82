// What the files of this folder share, and all that includes RocksDB.
#pragma once

#include <rocksdb/compaction_filter.h>
#include <rocksdb/db.h>

#include <atomic>
#include <filesystem>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "daemon/monitor/instruments.h"
#include "daemon/store/pack.h"
#include "daemon/store/store.h"

namespace vicinity {

inline constexpr char kPayloadFamily[] = "payloads";
// Of a pack's tables.
inline constexpr char kFirstKeyProperty[] = "vicinity.first_key";
inline constexpr size_t kRecordBlockBytes = 4096;
// Each payload has a block to itself, so a failed checksum costs no other.
inline constexpr size_t kPayloadBlockBytes = 1;

absl::Status Check(const rocksdb::Status& status);
// Returns `status`. A failure goes to the metrics and the log too.
absl::Status Counted(StoreAccess access, absl::Status status);
inline absl::Status CheckRead(const rocksdb::Status& status) {
  return Counted(StoreAccess::kRead, Check(status));
}
inline absl::Status CheckWrite(const rocksdb::Status& status) {
  return Counted(StoreAccess::kWrite, Check(status));
}

// The value of `key` in what an iterator goes over. Empty if there is none, or the iterator has failed.
inline std::optional<std::string> SeekValue(rocksdb::Iterator& iterator, std::string_view key) {
  iterator.Seek(key);
  if (!iterator.Valid() || iterator.key() != key) return std::nullopt;
  return iterator.value().ToString();
}

// Sets `db` and the families' handles. A disk that is read-only or full gives a database that is `read_only`.
absl::Status OpenDatabase(const rocksdb::DBOptions& options,
                          const std::vector<rocksdb::ColumnFamilyDescriptor>& families, Database& database);

// Has RocksDB's events counted, and its messages logged.
void AddMonitors(rocksdb::DBOptions& options);
// Tells ReadFigures() which database is a store's. Null as it closes.
void SetFiguresSource(const Store& store, const Database* database);

// Knows which payloads a collection under way may drop.
class Sweeper {
 public:
  // From here on, Spare() counts.
  void Begin();
  void Spare(const ContentHash& hash);
  // From here on, payloads are dropped.
  void Sweep(Store::Marks marks);
  void End();

  bool Drops(const ContentHash& hash) const;
  // Those that were marked, or have been spared so far.
  std::vector<ContentHash> Kept() const;

 private:
  enum class Phase : uint8_t { kIdle, kMarking, kSweeping };

  mutable std::mutex mutex_;
  Phase phase_ = Phase::kIdle;
  Store::Marks marks_;
};

// Only for the collection's own compaction: any other could go on after the collection has ended.
std::shared_ptr<rocksdb::CompactionFilterFactory> SweepFilters(const Sweeper& sweeper);

struct Database {
  // ResourceExhausted unless the disk has room for this much, for what RocksDB has yet to flush, and for its
  // own files. Refusing a write is better than failing in it, after which RocksDB takes no more until it has
  // recovered.
  absl::Status CheckRoom(uint64_t bytes, uint64_t reserved_bytes = 1 << 20) const;
  // FailedPrecondition if it is on a read-only disk, or was when it was opened. The above includes this.
  absl::Status CheckWritable() const;
  // Makes staged table files part of the database, atomically and durably.
  absl::Status Ingest(rocksdb::ColumnFamilyHandle& family, const std::vector<std::string>& paths) const;
  std::filesystem::path staging() const { return directory / "staging"; }

  // Has copies of the logs that could not be read to their end.
  std::filesystem::path damaged_log() const { return directory / "damaged-log"; }

  std::filesystem::path directory;
  bool read_only = false;
  bool opened_full = false;  // It is `read_only` for want of room.
  bool log_damaged = false;  // And the disk would not take damaged_log().
  Sweeper sweeper;
  std::atomic<bool> payloads_damaged = false;  // A compaction has found so, and none can succeed.
  // Shared by writes, so that each is either in a collection's snapshot or spared by it.
  std::shared_mutex writing_payloads;
  std::unique_ptr<rocksdb::DB> db;
  std::unique_ptr<rocksdb::ColumnFamilyHandle> records;
  std::unique_ptr<rocksdb::ColumnFamilyHandle> payloads;
  std::unique_ptr<const Pack> pack;

  std::mutex held_mutex;
  absl::flat_hash_map<ContentHash, std::weak_ptr<const std::string>> held;

  // Payload bytes that were in use at the last collection, and that have been written since.
  std::atomic<uint64_t> live_bytes = 0;
  std::atomic<uint64_t> written_bytes = 0;
  // Of records, since they were last compacted.
  std::atomic<uint64_t> freed_bytes = 0;
};

// Sets `damaged` when a compaction of payloads meets a damaged one, which would else end all writing.
std::shared_ptr<rocksdb::EventListener> WatchForDamagedPayloads(std::atomic<bool>& damaged);
// RocksDB gives up at a damaged block, which may only lie where the payload would, in a newer table than the
// one that has it.
std::optional<std::string> FindInAnyTable(const Database& database, const ContentHash& hash);
// In place of a sweep that cannot compact: writes the kept payloads that can be read anew, and deletes the
// old tables.
absl::Status SalvagePayloads(Database& database, const std::atomic<bool>& cancelled);

// As Store::GetPayload(), but only one that is written.
absl::StatusOr<std::string> ReadPayload(const Database& database, const ContentHash& hash);
// Whether that would succeed.
bool HasPayload(const Database& database, const ContentHash& hash);

}  // namespace vicinity
