// WatchForDamagedPayloads() and SalvagePayloads().
#include <rocksdb/listener.h>
#include <rocksdb/metadata.h>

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

// They are durable when it returns.
absl::Status WriteAgain(Database& database, const std::vector<ContentHash>& hashes,
                        const std::atomic<bool>& cancelled) {
  rocksdb::DB& db = *database.db;
  rocksdb::ReadOptions reading;
  reading.fill_cache = false;
  rocksdb::WriteOptions writing;
  writing.disableWAL = true;
  size_t unflushed = 0;
  for (const ContentHash& hash : hashes) {
    if (cancelled) return absl::CancelledError();
    std::string bytes;
    const rocksdb::Status read = db.Get(reading, database.payloads.get(), AsBytes(hash), &bytes);
    if (read.IsNotFound() || read.IsCorruption()) continue;
    VIC_RETURN_IF_ERROR(CheckRead(read));
    VIC_RETURN_IF_ERROR(CheckWrite(db.Put(writing, database.payloads.get(), AsBytes(hash), bytes)));
    if ((unflushed += bytes.size()) < kFlushBytes) continue;
    VIC_RETURN_IF_ERROR(database.CheckRoom(std::exchange(unflushed, 0)));
    VIC_RETURN_IF_ERROR(CheckWrite(db.Flush({}, database.payloads.get())));
  }
  return CheckWrite(db.Flush({}, database.payloads.get()));
}

}  // namespace

std::shared_ptr<rocksdb::EventListener> WatchForDamagedPayloads(std::atomic<bool>& damaged) {
  return std::make_shared<DamageWatch>(damaged);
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
  std::ranges::sort(kept, {}, [](const ContentHash& hash) { return AsBytes(hash); });
  VIC_RETURN_IF_ERROR(WriteAgain(database, kept, cancelled));
  for (const std::string& name : old) VIC_RETURN_IF_ERROR(CheckWrite(db.DeleteFile(name)));
  database.payloads_damaged = false;
  return absl::OkStatus();
}

}  // namespace vicinity
