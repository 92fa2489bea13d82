// Store::Collect().
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "daemon/store/database.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

// What a table file spends on a payload's key, index entry, filter and block.
constexpr uint64_t kOverheadBytes = 64;
// Less garbage than this is never worth a rewrite.
constexpr uint64_t kNegligibleBytes = 32 << 10;

}  // namespace

void Sweeper::Begin() {
  const std::lock_guard lock(mutex_);
  phase_ = Phase::kMarking;
}

void Sweeper::Spare(const ContentHash& hash) {
  const std::lock_guard lock(mutex_);
  if (phase_ != Phase::kIdle) marks_.try_emplace(hash);
}

void Sweeper::Sweep(Store::Marks marks) {
  const std::lock_guard lock(mutex_);
  marks.insert(marks_.begin(), marks_.end());
  marks_ = std::move(marks);
  phase_ = Phase::kSweeping;
}

void Sweeper::End() {
  const std::lock_guard lock(mutex_);
  marks_ = Store::Marks();
  phase_ = Phase::kIdle;
}

bool Sweeper::Filter(int, const rocksdb::Slice& key, const rocksdb::Slice&, std::string*, bool*) const {
  ContentHash hash;
  if (key.size() != hash.size()) return false;
  std::memcpy(hash.data(), key.data(), hash.size());
  const std::lock_guard lock(mutex_);
  return phase_ == Phase::kSweeping && !marks_.contains(hash);
}

absl::Status Store::Collect(absl::FunctionRef<absl::Status(const Snapshot&, Marks&)> mark,
                            std::atomic<bool>& cancelled) {
  Database& database = *database_;
  const absl::Cleanup end = [&] { database.sweeper.End(); };
  std::shared_ptr<const Snapshot> snapshot;
  {
    const std::lock_guard lock(database.writing_payloads);
    database.sweeper.Begin();
    snapshot = TakeSnapshot();
  }
  Marks marks;
  VIC_RETURN_IF_ERROR(mark(*std::exchange(snapshot, nullptr), marks));
  uint64_t live = 0;
  for (const auto& [hash, size] : marks) live += size + kOverheadBytes;
  database.live_bytes = live;
  database.written_bytes = 0;

  // This also drops the write-ahead log, and makes the records that were marked from durable.
  uint64_t unflushed = 0;
  database.db->GetAggregatedIntProperty(rocksdb::DB::Properties::kCurSizeAllMemTables, &unflushed);
  VIC_RETURN_IF_ERROR(database.CheckRoom(unflushed));
  VIC_RETURN_IF_ERROR(Check(database.db->Flush({}, {database.payloads.get(), database.records.get()})));
  uint64_t stored = 0;
  database.db->GetIntProperty(database.payloads.get(), rocksdb::DB::Properties::kLiveSstFilesSize, &stored);
  if (stored <= live + live / 5 + kNegligibleBytes) return absl::OkStatus();

  VIC_RETURN_IF_ERROR(database.CheckRoom(live + live / 16));
  database.sweeper.Sweep(std::move(marks));
  rocksdb::CompactRangeOptions options;
  options.canceled = &cancelled;
  options.exclusive_manual_compaction = false;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  for (rocksdb::ColumnFamilyHandle* family : {database.payloads.get(), database.records.get()})
    VIC_RETURN_IF_ERROR(Check(database.db->CompactRange(options, family, nullptr, nullptr)));
  return absl::OkStatus();
}

bool Store::ManyPayloadsWritten() const {
  return database_->written_bytes > database_->live_bytes / 10 + (1 << 20);
}

}  // namespace vicinity
