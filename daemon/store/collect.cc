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

// A collection frees room, so it may use most of what other writes leave.
constexpr uint64_t kReservedBytes = 64 << 10;

class SweepFilter final : public rocksdb::CompactionFilter {
 public:
  explicit SweepFilter(const Sweeper& sweeper) : sweeper_(sweeper) {}

  bool Filter(int, const rocksdb::Slice& key, const rocksdb::Slice&, std::string*, bool*) const override {
    ContentHash hash;
    if (key.size() != hash.size()) return false;
    std::memcpy(hash.data(), key.data(), hash.size());
    return sweeper_.Drops(hash);
  }
  const char* Name() const override { return "vicinity.SweepFilter"; }

 private:
  const Sweeper& sweeper_;
};

class SweepFilterFactory final : public rocksdb::CompactionFilterFactory {
 public:
  explicit SweepFilterFactory(const Sweeper& sweeper) : sweeper_(sweeper) {}

  std::unique_ptr<rocksdb::CompactionFilter> CreateCompactionFilter(
      const rocksdb::CompactionFilter::Context& context) override {
    return context.is_manual_compaction ? std::make_unique<SweepFilter>(sweeper_) : nullptr;
  }
  const char* Name() const override { return "vicinity.SweepFilterFactory"; }

 private:
  const Sweeper& sweeper_;
};

}  // namespace

std::shared_ptr<rocksdb::CompactionFilterFactory> SweepFilters(const Sweeper& sweeper) {
  return std::make_shared<SweepFilterFactory>(sweeper);
}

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

bool Sweeper::Drops(const ContentHash& hash) const {
  const std::lock_guard lock(mutex_);
  return phase_ == Phase::kSweeping && !marks_.contains(hash);
}

std::vector<ContentHash> Sweeper::Kept() const {
  const std::lock_guard lock(mutex_);
  std::vector<ContentHash> kept;
  kept.reserve(marks_.size());
  for (const auto& [hash, size] : marks_) kept.push_back(hash);
  return kept;
}

absl::Status Store::Collect(absl::FunctionRef<absl::Status(const Snapshot&, Marks&)> mark,
                            std::mutex& writers, std::atomic<bool>& cancelled) {
  Database& database = *database_;
  if (database.read_only) return absl::OkStatus();
  const absl::Cleanup end = [&] { database.sweeper.End(); };
  std::shared_ptr<const Snapshot> snapshot;
  {
    const std::lock_guard between_changes(writers);
    const std::lock_guard between_writes(database.writing_payloads);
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
  VIC_RETURN_IF_ERROR(database.CheckRoom(0, kReservedBytes));
  VIC_RETURN_IF_ERROR(CheckWrite(database.db->Flush({}, {database.payloads.get(), database.records.get()})));

  const auto size_of = [&](rocksdb::ColumnFamilyHandle& family) {
    uint64_t bytes = 0;
    database.db->GetIntProperty(&family, rocksdb::DB::Properties::kLiveSstFilesSize, &bytes);
    return bytes;
  };
  const auto compact = [&](rocksdb::ColumnFamilyHandle& family, uint64_t staying_bytes) {
    VIC_RETURN_IF_ERROR(database.CheckRoom(staying_bytes + staying_bytes / 16, kReservedBytes));
    rocksdb::CompactRangeOptions options;
    options.canceled = &cancelled;
    options.exclusive_manual_compaction = false;
    options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
    const rocksdb::Status status = database.db->CompactRange(options, &family, nullptr, nullptr);
    return status.IsManualCompactionPaused() ? Check(status) : CheckWrite(status);
  };
  const bool sweep =
      database.payloads_damaged || size_of(*database.payloads) > live + live / 5 + kNegligibleBytes;
  const uint64_t records = size_of(*database.records);
  if (const uint64_t freed = database.freed_bytes; sweep || freed > records / 6 + kNegligibleBytes) {
    VIC_RETURN_IF_ERROR(compact(*database.records, records - std::min(records, freed)));
    database.freed_bytes -= freed;
  }
  if (!sweep) return absl::OkStatus();
  database.sweeper.Sweep(std::move(marks));
  if (!database.payloads_damaged) {
    absl::Status status = compact(*database.payloads, live);
    if (!database.payloads_damaged) return status;
  }
  return SalvagePayloads(database, cancelled);
}

bool Store::CollectionDue() const {
  return database_->payloads_damaged || database_->written_bytes > database_->live_bytes / 10 + (1 << 20);
}

}  // namespace vicinity
