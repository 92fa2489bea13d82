// Getting round a damaged payload. database.h declares these.
#include <rocksdb/listener.h>
#include <rocksdb/metadata.h>
#include <rocksdb/sst_file_reader.h>

#include <algorithm>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "daemon/monitor/log.h"
#include "daemon/store/database.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

// Less than a write buffer, so that edits never wait for one.
constexpr size_t kFlushBytes = 6 << 20;

// RocksDB reports a compaction and then its error on one thread, and only the first names the family.
thread_local bool met_damaged_payload = false;

class DamageWatch final : public rocksdb::EventListener {
 public:
  explicit DamageWatch(std::atomic<bool>& damaged) : damaged_(damaged) {}

  void OnCompactionCompleted(rocksdb::DB*, const rocksdb::CompactionJobInfo& job) override {
    met_damaged_payload = job.cf_name == kPayloadFamily && job.status.IsCorruption();
    if (met_damaged_payload) damaged_ = true;
  }

  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* error) override {
    if (std::exchange(met_damaged_payload, false) && reason == rocksdb::BackgroundErrorReason::kCompaction)
      *error = rocksdb::Status::OK();
  }

 private:
  std::atomic<bool>& damaged_;
};

std::string_view KeyOf(const ContentHash& hash) { return AsBytes(hash); }

// In the only order in which RocksDB deletes them.
std::vector<std::string> TablesFromOldest(const Database& database) {
  rocksdb::ColumnFamilyMetaData family;
  database.db->GetColumnFamilyMetaData(database.payloads.get(), &family);
  std::vector<std::string> names;
  for (const rocksdb::LevelMetaData& level : family.levels) {
    for (const rocksdb::SstFileMetaData& file : level.files) names.push_back(file.name);
  }
  std::ranges::reverse(names);
  return names;
}

absl::StatusOr<std::unique_ptr<rocksdb::SstFileReader>> OpenTable(const Database& database,
                                                                  const std::string& name) {
  auto table = std::make_unique<rocksdb::SstFileReader>(database.db->GetOptions(database.payloads.get()));
  VIC_RETURN_IF_ERROR(Check(table->Open(database.directory.string() + name)));
  return table;
}

// Empty if it is not there, or cannot be read.
std::optional<std::string> Find(rocksdb::SstFileReader& table, const ContentHash& hash) {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  const std::unique_ptr<rocksdb::Iterator> found(table.NewIterator(options));
  std::optional<std::string> value = SeekValue(*found, AsBytes(hash));
  if (!found->status().IsCorruption() && !CheckRead(found->status()).ok()) return std::nullopt;
  return value;
}

// Those of `kept`, which is sorted, that the table has. They are durable when it returns.
absl::Status WriteAgain(Database& database, rocksdb::SstFileReader& table,
                        const std::vector<ContentHash>& kept, const std::atomic<bool>& cancelled) {
  rocksdb::DB& db = *database.db;
  rocksdb::ReadOptions reading;
  reading.fill_cache = false;
  rocksdb::WriteOptions writing;
  writing.disableWAL = true;
  size_t unflushed = 0;
  for (auto next = kept.begin(); next != kept.end();) {
    if (cancelled) return absl::CancelledError();
    const std::unique_ptr<rocksdb::Iterator> found(table.NewIterator(reading));
    found->Seek(AsBytes(*next++));
    if (found->status().IsCorruption()) continue;
    VIC_RETURN_IF_ERROR(CheckRead(found->status()));
    if (!found->Valid()) break;
    next = std::ranges::lower_bound(next - 1, kept.end(), found->key().ToStringView(), {}, KeyOf);
    if (next == kept.end() || KeyOf(*next) != found->key()) continue;
    VIC_RETURN_IF_ERROR(CheckWrite(db.Put(writing, database.payloads.get(), KeyOf(*next++), found->value())));
    unflushed += found->value().size();
    if (unflushed < kFlushBytes) continue;
    VIC_RETURN_IF_ERROR(database.CheckRoom(std::exchange(unflushed, 0)));
    VIC_RETURN_IF_ERROR(CheckWrite(db.Flush({}, database.payloads.get())));
  }
  return CheckWrite(db.Flush({}, database.payloads.get()));
}

}  // namespace

std::shared_ptr<rocksdb::EventListener> WatchForDamagedPayloads(std::atomic<bool>& damaged) {
  return std::make_shared<DamageWatch>(damaged);
}

std::optional<std::string> FindInAnyTable(const Database& database, const ContentHash& hash) {
  for (const std::string& name : TablesFromOldest(database)) {
    const auto table = OpenTable(database, name);
    if (!table.ok()) continue;
    if (std::optional<std::string> bytes = Find(**table, hash)) return bytes;
  }
  return std::nullopt;
}

absl::Status SalvagePayloads(Database& database, const std::atomic<bool>& cancelled) {
  rocksdb::DB& db = *database.db;
  Log(LogLevel::kWarning, "A payload is damaged, so the others are written anew. Run `vicinity check`.");
  // A compaction would mix new tables with old ones.
  VIC_RETURN_IF_ERROR(
      CheckWrite(db.SetOptions(database.payloads.get(), {{"disable_auto_compactions", "true"}})));
  const absl::Cleanup resume = [&] {
    db.EnableAutoCompaction({database.payloads.get()}).PermitUncheckedError();
  };
  for (uint64_t running = 0;
       db.GetIntProperty(rocksdb::DB::Properties::kNumRunningCompactions, &running) && running > 0;) {
    if (cancelled) return absl::CancelledError();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  // A payload is spared before it is written, so each in these tables that is needed is among the kept.
  const std::vector<std::string> old = TablesFromOldest(database);
  std::vector<ContentHash> kept = database.sweeper.Kept();
  std::ranges::sort(kept, {}, KeyOf);
  // One at a time, so that a salvage that is cancelled keeps what it has done.
  for (const std::string& name : old) {
    VIC_ASSIGN_OR_RETURN(const auto table, OpenTable(database, name));
    VIC_RETURN_IF_ERROR(WriteAgain(database, *table, kept, cancelled));
    VIC_RETURN_IF_ERROR(CheckWrite(db.DeleteFile(name)));
  }
  database.payloads_damaged = false;
  return absl::OkStatus();
}

}  // namespace vicinity
