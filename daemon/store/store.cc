#include "daemon/store/store.h"

#include <rocksdb/cache.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>
#include <rocksdb/write_batch.h>

#include <regex>

#include "absl/strings/str_cat.h"
#include "common/os_service.h"
#include "daemon/store/database.h"
#include "daemon/store/keys.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity {
namespace {

rocksdb::ColumnFamilyOptions FamilyOptions(const std::shared_ptr<rocksdb::Cache>& cache, size_t block_bytes) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = cache;
  // Debian's build has only slow, portable code for CRC32 and XXH3.
  table.checksum = rocksdb::kxxHash64;
  table.block_size = block_bytes;
  // Ends a block before a value that would overfill it, so reading a small one never drags in a large one.
  table.block_size_deviation = 99;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  rocksdb::ColumnFamilyOptions options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.compression =
      rocksdb::kNoCompression;  // Payloads are compressed already, and records are mostly hashes.
  options.write_buffer_size = 8 << 20;
  options.max_write_buffer_number = 6;  // So that an edit does not wait for a flush.
  options.level_compaction_dynamic_level_bytes = true;
  return options;
}

absl::StatusOr<std::optional<std::string>> Get(const Database& database, const rocksdb::Snapshot* snapshot,
                                               std::string_view key) {
  if (database.pack != nullptr && IsPackKey(key)) return database.pack->GetRecord(key);
  rocksdb::ReadOptions options;
  options.snapshot = snapshot;
  std::string value;
  const rocksdb::Status status = database.db->Get(options, database.records.get(), key, &value);
  if (status.IsNotFound()) return std::nullopt;
  VIC_RETURN_IF_ERROR(CheckRead(status));
  return value;
}

absl::Status Damaged(const ContentHash& hash) {
  return Counted(StoreAccess::kRead,
                 absl::DataLossError(absl::StrCat("Payload ", ToHex(hash), " is damaged.")));
}

absl::StatusOr<std::optional<std::string>> FindOwnPayload(const Database& database, const ContentHash& hash) {
  rocksdb::ReadOptions options;
  // The daemon has a cache of its own. The content hash is no reason to skip checksums: RocksDB aborts on a
  // block whose framing is damaged.
  options.fill_cache = false;
  std::string bytes;
  const rocksdb::Status status = database.db->Get(options, database.payloads.get(), AsBytes(hash), &bytes);
  if (status.IsNotFound()) return std::nullopt;
  if (status.IsCorruption()) {
    std::optional<std::string> copy = FindInAnyTable(database, hash);
    if (!copy && database.pack != nullptr) copy = database.pack->GetPayload(hash).value_or(std::nullopt);
    if (!copy) return Damaged(hash);
    return copy;
  }
  VIC_RETURN_IF_ERROR(CheckRead(status));
  return bytes;
}

absl::StatusOr<std::optional<std::string>> FindPayload(const Database& database, const ContentHash& hash) {
  VIC_ASSIGN_OR_RETURN(std::optional<std::string> bytes, FindOwnPayload(database, hash));
  if (!bytes && database.pack != nullptr) {
    VIC_ASSIGN_OR_RETURN(bytes, database.pack->GetPayload(hash));
  }
  if (!bytes) return std::nullopt;
  CountStoreRead(bytes->size());
  if (HashContent(*bytes) == hash) return bytes;
  return Damaged(hash);
}

// The least key that sorts after all that start with `prefix`.
std::string EndOf(std::string_view prefix) {
  std::string end(prefix.substr(0, prefix.find_last_not_of('\xFF') + 1));
  ++end.back();
  return end;
}

}  // namespace

absl::Status Check(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  const absl::StatusCode code = status.IsCorruption() ? absl::StatusCode::kDataLoss
                                : status.IsNoSpace()  ? absl::StatusCode::kResourceExhausted
                                                      : absl::StatusCode::kInternal;
  // The directory was opened by its descriptor, which means nothing to a user.
  static const std::regex kDescriptor("/proc/self/fd/[0-9]+");
  return {code,
          absl::StrCat(status.IsNoSpace() ? "The world's disk is full: " : "The world's database failed: ",
                       std::regex_replace(status.ToString(), kDescriptor, "db"))};
}

absl::Status Database::CheckWritable() const {
  if (opened_full) {
    return Counted(StoreAccess::kWrite,
                   absl::ResourceExhaustedError("The world's disk is full, or was when its daemon started. "
                                                "Make room, and start that again (`vicinity stop`)."));
  }
  const absl::Status now = os::CheckWritable(directory);
  if (now.ok() && !read_only) return absl::OkStatus();
  return Counted(
      StoreAccess::kWrite,
      absl::FailedPreconditionError(
          now.ok() ? "The world was read-only when its daemon started. Start that again to edit it."
                   : absl::StrCat("The world is read-only, so nothing was changed: ", now.message(), ".")));
}

absl::Status Database::CheckRoom(uint64_t bytes, uint64_t reserved_bytes) const {
  VIC_RETURN_IF_ERROR(CheckWritable());
  std::error_code error;
  const uint64_t free = std::filesystem::space(directory, error).available;
  uint64_t unflushed = 0;
  db->GetAggregatedIntProperty(rocksdb::DB::Properties::kCurSizeAllMemTables, &unflushed);
  const uint64_t needed = bytes + unflushed + reserved_bytes;
  if (error || free >= needed) return absl::OkStatus();
  return Counted(StoreAccess::kWrite, absl::ResourceExhaustedError(absl::StrCat(
                                          "The world's disk is full: it has ", FormatBytes(free),
                                          " free, and the next write needs ", FormatBytes(needed), ".")));
}

absl::Status Database::Ingest(rocksdb::ColumnFamilyHandle& family,
                              const std::vector<std::string>& paths) const {
  if (paths.empty()) return absl::OkStatus();
  rocksdb::IngestExternalFileOptions options;
  options.write_global_seqno = false;
  // Moving takes a hard link, which not every file system has.
  std::error_code no_links;
  std::filesystem::create_hard_link(paths[0], paths[0] + ".link", no_links);
  options.move_files = !no_links;
  uint64_t bytes = 0;
  for (const std::string& path : paths) {
    std::error_code error;
    if (const uint64_t size = std::filesystem::file_size(path, error); !error) bytes += size;
  }
  VIC_RETURN_IF_ERROR(CheckWrite(db->IngestExternalFile(&family, paths, options)));
  CountStoreWrite(bytes);
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadPayload(const Database& database, const ContentHash& hash) {
  const Timed timed(Activity::kStoreRead);
  VIC_ASSIGN_OR_RETURN(std::optional<std::string> bytes, FindPayload(database, hash));
  if (bytes) return *std::move(bytes);
  // Not counted as an error: a read for an old revision may come just after the collection that took it.
  CountMissingPayload();
  return absl::DataLossError(absl::StrCat("Payload ", ToHex(hash), " is missing."));
}

bool HasPayload(const Database& database, const ContentHash& hash) {
  return FindPayload(database, hash).value_or(std::nullopt).has_value();
}

Snapshot::Snapshot(const Database& database) : database_(database), snapshot_(database.db->GetSnapshot()) {}

Snapshot::~Snapshot() { database_.db->ReleaseSnapshot(snapshot_); }

absl::StatusOr<std::optional<std::string>> Snapshot::Get(std::string_view key) const {
  return vicinity::Get(database_, snapshot_, key);
}

absl::Status Snapshot::Scan(std::string_view first, std::string_view last, Visitor visit) const {
  const std::string end = EndOf(last);
  if (database_.pack != nullptr && IsPackKey(first)) return database_.pack->Scan(first, end, visit);
  const rocksdb::Slice bound = end;
  rocksdb::ReadOptions options;
  options.snapshot = snapshot_;
  options.fill_cache = false;
  options.iterate_upper_bound = &bound;
  const std::unique_ptr<rocksdb::Iterator> next(database_.db->NewIterator(options, database_.records.get()));
  for (next->Seek(first); next->Valid(); next->Next())
    VIC_RETURN_IF_ERROR(visit(next->key().ToStringView(), next->value().ToStringView()));
  return CheckRead(next->status());
}

Store::Store(std::unique_ptr<Database> database) : database_(std::move(database)) {
  SetFiguresSource(*this, database_.get());
}

Store::~Store() {
  SetFiguresSource(*this, nullptr);
  // Damage to a table costs what it hits, and damage to the log all that follows.
  if (!database_->read_only && database_->CheckRoom(0).ok())
    database_->db->Flush({}, {database_->payloads.get(), database_->records.get()}).PermitUncheckedError();
}

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::filesystem::path& directory, bool create) {
  auto database = std::make_unique<Database>();
  database->directory = directory;
  std::error_code ignored;
  std::filesystem::remove_all(database->staging(), ignored);

  rocksdb::DBOptions options;
  options.create_if_missing = create;
  options.create_missing_column_families = create;
  AddMonitors(options);
  options.listeners.push_back(WatchForDamagedPayloads(database->payloads_damaged));
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  options.allow_fallocate = false;
  options.max_file_opening_threads = 2;
  options.max_total_wal_size = 16 << 20;       // All of it is read again at the next start.
  options.avoid_flush_during_recovery = true;  // So that a world opens on a full disk.
  options.bytes_per_sync = 1 << 20;            // An edit's sync would queue behind that of a whole table.
  options.max_background_jobs = 4;             // So that a long compaction of payloads does not stall edits.

  const auto cache = rocksdb::NewLRUCache(8 << 20);
  const rocksdb::ColumnFamilyOptions records = FamilyOptions(cache, kRecordBlockBytes);
  rocksdb::ColumnFamilyOptions payloads = FamilyOptions(cache, kPayloadBlockBytes);
  // Hashes have no order, so every new file overlaps all others, and merging early would rewrite an import
  // many times. The Bloom filters keep reads at one file.
  payloads.compaction_style = rocksdb::kCompactionStyleUniversal;
  payloads.level_compaction_dynamic_level_bytes = false;
  payloads.level0_file_num_compaction_trigger = 24;
  payloads.level0_slowdown_writes_trigger = 1 << 20;
  payloads.level0_stop_writes_trigger = 1 << 20;
  payloads.soft_pending_compaction_bytes_limit = 0;
  payloads.hard_pending_compaction_bytes_limit = 0;
  payloads.compaction_filter_factory = SweepFilters(database->sweeper);
  const std::vector<rocksdb::ColumnFamilyDescriptor> families = {{rocksdb::kDefaultColumnFamilyName, records},
                                                                 {kPayloadFamily, payloads}};
  VIC_RETURN_IF_ERROR(OpenDatabase(options, families, *database));
  return std::unique_ptr<Store>(new Store(std::move(database)));
}

absl::Status Store::Mount(const std::filesystem::path& folder) {
  VIC_ASSIGN_OR_RETURN(database_->pack, Pack::Open(folder));
  return absl::OkStatus();
}

const Pack* Store::pack() const { return database_->pack.get(); }

absl::Status Store::CheckBaseWritable() const {
  if (pack() == nullptr) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "The base is the pack in ", PlainText(pack()->folder().string()),
      ", which is read-only. Edit an overlay, or change the world that the pack was made from."));
}

std::shared_ptr<const Snapshot> Store::TakeSnapshot() const {
  return std::make_shared<const Snapshot>(*database_);
}

absl::StatusOr<std::optional<std::string>> Store::GetRecord(std::string_view key) const {
  return Get(*database_, nullptr, key);
}

absl::StatusOr<std::string> Store::GetPayload(const ContentHash& hash) const {
  std::shared_ptr<const std::string> held;
  {
    const std::lock_guard lock(database_->held_mutex);
    if (const auto found = database_->held.find(hash); found != database_->held.end())
      held = found->second.lock();
  }
  if (held != nullptr) return *held;
  return ReadPayload(*database_, hash);
}

absl::Status Store::Write(const Batch& batch, Durability durability) {
  rocksdb::WriteBatch writes;
  for (const auto& [hash, bytes] : batch.payloads_) {
    database_->written_bytes += bytes->size();
    VIC_RETURN_IF_ERROR(Check(writes.Put(database_->payloads.get(), AsBytes(hash), *bytes)));
  }
  for (const auto& [key, value] : batch.records_) {
    if (database_->pack != nullptr && IsPackKey(key)) return CheckBaseWritable();
    VIC_RETURN_IF_ERROR(Check(value ? writes.Put(database_->records.get(), key, *value)
                                    : writes.Delete(database_->records.get(), key)));
  }
  // It takes room twice, in the log and then in a table. What frees room may use the reserve.
  VIC_RETURN_IF_ERROR(batch.freed_bytes_ < writes.GetDataSize()
                          ? database_->CheckRoom(2 * writes.GetDataSize())
                          : database_->CheckWritable());
  database_->freed_bytes += batch.freed_bytes_;

  std::shared_lock writing(database_->writing_payloads, std::defer_lock);
  if (!batch.payloads_.empty()) writing.lock();
  for (const auto& [hash, bytes] : batch.payloads_) database_->sweeper.Spare(hash);
  rocksdb::WriteOptions options;
  options.sync = durability == Durability::kDurable;
  const Timed timed(Activity::kStoreWrite);
  rocksdb::Status status = database_->db->Write(options, &writes);
  // After one failure RocksDB refuses all writes, also once the cause has gone.
  if (!status.ok() && database_->db->Resume().ok()) status = database_->db->Write(options, &writes);
  if (status.ok()) CountStoreWrite(writes.GetDataSize());
  return CheckWrite(status);
}

absl::Status Store::DeleteRecords(std::string_view begin, std::string_view end) {
  VIC_RETURN_IF_ERROR(database_->CheckRoom(0));
  return CheckWrite(database_->db->DeleteRange({}, database_->records.get(), begin, end));
}

std::shared_ptr<const std::string> Store::Hold(const ContentHash& hash, std::string bytes) {
  const auto forget = [&database = *database_, hash](const std::string* held) {
    delete held;
    const std::lock_guard lock(database.held_mutex);
    if (const auto found = database.held.find(hash); found != database.held.end() && found->second.expired())
      database.held.erase(found);
  };
  bytes.shrink_to_fit();
  std::shared_ptr<const std::string> fresh(new std::string(std::move(bytes)), forget);
  const std::lock_guard lock(database_->held_mutex);
  std::weak_ptr<const std::string>& entry = database_->held[hash];
  if (std::shared_ptr<const std::string> known = entry.lock()) return known;
  entry = fresh;
  return fresh;
}

}  // namespace vicinity
