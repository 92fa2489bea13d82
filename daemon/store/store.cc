#include "daemon/store/store.h"

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>

#include <regex>
#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

absl::Status Check(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  const absl::StatusCode code = status.IsCorruption() ? absl::StatusCode::kDataLoss
                                : status.IsNoSpace()  ? absl::StatusCode::kResourceExhausted
                                                      : absl::StatusCode::kInternal;
  // The directory was opened by its descriptor, which means nothing to a user.
  static const std::regex kDescriptor("/proc/self/fd/[0-9]+");
  return {code, absl::StrCat("The world's database failed: ",
                             std::regex_replace(status.ToString(), kDescriptor, "db"))};
}

rocksdb::ColumnFamilyOptions FamilyOptions(const std::shared_ptr<rocksdb::Cache>& cache,
                                           size_t write_buffer_bytes) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = cache;
  table.checksum = rocksdb::kXXH3;  // Debian's build has no fast CRC32.
  // Ends a block before a value that would overfill it, so reading a small strip never drags in a large one.
  table.block_size_deviation = 99;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  rocksdb::ColumnFamilyOptions options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.compression =
      rocksdb::kNoCompression;  // Payloads are compressed already, and records are mostly hashes.
  options.write_buffer_size = write_buffer_bytes;
  options.level_compaction_dynamic_level_bytes = true;
  return options;
}

// RocksDB starts a write-ahead log at every opening, and deletes old ones only after a write.
void DeleteEmptyLogs(const std::filesystem::path& directory) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(directory, ignored)) {
    if (entry.path().extension() == ".log" && entry.file_size(ignored) == 0)
      std::filesystem::remove(entry, ignored);
  }
}

rocksdb::WriteOptions Staged() {
  rocksdb::WriteOptions options;
  options.disableWAL = true;
  return options;
}

}  // namespace

struct Store::Database {
  std::unique_ptr<rocksdb::DB> db;
  std::unique_ptr<rocksdb::ColumnFamilyHandle> records;
  std::unique_ptr<rocksdb::ColumnFamilyHandle> payloads;
};

Store::Store(std::unique_ptr<Database> database) : database_(std::move(database)) {}

Store::~Store() = default;

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::filesystem::path& directory, bool create) {
  DeleteEmptyLogs(directory);
  rocksdb::DBOptions options;
  options.create_if_missing = create;
  options.create_missing_column_families = create;
  options.info_log_level = rocksdb::WARN_LEVEL;
  options.keep_log_file_num = 1;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  options.allow_fallocate = false;
  options.max_file_opening_threads = 2;
  options.avoid_flush_during_shutdown =
      true;  // What is only staged belongs to an import that did not finish.

  const auto cache = rocksdb::NewLRUCache(8 << 20);
  rocksdb::ColumnFamilyOptions payloads = FamilyOptions(cache, 64 << 20);
  // Hashes have no order, so every new file overlaps all others, and merging early would rewrite an import
  // many times. The Bloom filters keep reads at one file.
  payloads.compaction_style = rocksdb::kCompactionStyleUniversal;
  payloads.level0_file_num_compaction_trigger = 24;
  payloads.level0_slowdown_writes_trigger = 64;
  payloads.level0_stop_writes_trigger = 96;
  const std::vector<rocksdb::ColumnFamilyDescriptor> families = {
      {rocksdb::kDefaultColumnFamilyName, FamilyOptions(cache, 8 << 20)}, {"payloads", payloads}};

  std::vector<rocksdb::ColumnFamilyHandle*> handles;
  rocksdb::DB* db = nullptr;
  VIC_RETURN_IF_ERROR(Check(rocksdb::DB::Open(options, directory.string(), families, &handles, &db)));
  auto database = std::make_unique<Database>();
  database->db.reset(db);
  database->records.reset(handles[0]);
  database->payloads.reset(handles[1]);
  return std::unique_ptr<Store>(new Store(std::move(database)));
}

absl::StatusOr<std::optional<std::string>> Store::GetRecord(std::string_view key) const {
  std::string value;
  const rocksdb::Status status = database_->db->Get({}, database_->records.get(), key, &value);
  if (status.IsNotFound()) return std::nullopt;
  VIC_RETURN_IF_ERROR(Check(status));
  return value;
}

absl::StatusOr<std::string> Store::GetPayload(const ContentHash& hash) const {
  rocksdb::ReadOptions options;
  options.fill_cache = false;        // The daemon has a cache of its own.
  options.verify_checksums = false;  // The content hash checks the same bytes.
  std::string bytes;
  const rocksdb::Status status =
      database_->db->Get(options, database_->payloads.get(), AsBytes(hash), &bytes);
  if (status.IsNotFound()) return absl::DataLossError(absl::StrCat("Payload ", ToHex(hash), " is missing."));
  VIC_RETURN_IF_ERROR(Check(status));
  if (HashContent(bytes) != hash)
    return absl::DataLossError(absl::StrCat("Payload ", ToHex(hash), " is damaged."));
  return bytes;
}

absl::Status Store::StageRecord(std::string_view key, std::string_view value) {
  return Check(database_->db->Put(Staged(), database_->records.get(), key, value));
}

absl::Status Store::StagePayload(const ContentHash& hash, std::string_view bytes) {
  // Reading it back, rather than asking whether the key exists, lets a new import mend a damaged payload.
  if (GetPayload(hash).ok()) return absl::OkStatus();
  return Check(database_->db->Put(Staged(), database_->payloads.get(), AsBytes(hash), bytes));
}

absl::Status Store::Commit(std::string_view key, std::string_view value) {
  VIC_RETURN_IF_ERROR(Check(database_->db->Flush({}, {database_->payloads.get(), database_->records.get()})));
  rocksdb::WriteOptions durable;
  durable.sync = true;
  return Check(database_->db->Put(durable, database_->records.get(), key, value));
}

absl::Status Store::DeleteRecords(std::string_view begin, std::string_view end) {
  return Check(database_->db->DeleteRange({}, database_->records.get(), begin, end));
}

}  // namespace vicinity
