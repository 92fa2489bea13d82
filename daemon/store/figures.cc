// How RocksDB's properties, events and messages reach the metrics and the log.
#include "daemon/store/figures.h"

#include <rocksdb/listener.h>

#include <array>
#include <cstdio>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "daemon/monitor/instruments.h"
#include "daemon/monitor/log.h"
#include "daemon/store/database.h"

namespace vicinity {
namespace {

using Properties = rocksdb::DB::Properties;

// RocksDB's own log is a file beside the data, and aborts the process at the second line that it cannot
// write.
class Logger final : public rocksdb::Logger {
 public:
  Logger() : rocksdb::Logger(LogEnabled(LogLevel::kDebug) ? rocksdb::INFO_LEVEL : rocksdb::WARN_LEVEL) {}

  // The dump of its options.
  void Logv(const char*, va_list) override {}
  void Logv(rocksdb::InfoLogLevel level, const char* format, va_list arguments) override {
    if (level < GetInfoLogLevel() || level == rocksdb::HEADER_LEVEL) return;
    // It warns of much that needs no action. What does, the listener reports.
    const LogLevel ours = level >= rocksdb::ERROR_LEVEL  ? LogLevel::kError
                          : level == rocksdb::WARN_LEVEL ? LogLevel::kInfo
                                                         : LogLevel::kDebug;
    std::array<char, 512> line{};
    std::vsnprintf(line.data(), line.size(), format, arguments);
    vicinity::Log(ours, "RocksDB", {{"text", std::string(absl::StripAsciiWhitespace(line.data()))}});
  }
};

class Listener final : public rocksdb::EventListener {
 public:
  void OnFlushCompleted(rocksdb::DB*, const rocksdb::FlushJobInfo&) override { CountFlush(); }

  void OnCompactionCompleted(rocksdb::DB*, const rocksdb::CompactionJobInfo& info) override {
    if (info.status.ok())
      CountCompaction(info.stats.total_output_bytes, std::chrono::microseconds(info.stats.elapsed_micros));
  }

  void OnStallConditionsChanged(const rocksdb::WriteStallInfo& info) override {
    if (info.condition.prev != rocksdb::WriteStallCondition::kNormal) return;
    CountStall();
    Log(LogLevel::kWarning, "Store stalls writes");
  }

  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* status) override {
    // The writer that got these counts them.
    if (reason == rocksdb::BackgroundErrorReason::kWriteCallback ||
        reason == rocksdb::BackgroundErrorReason::kMemTable) {
      return;
    }
    Counted(StoreAccess::kBackground, Check(*status)).IgnoreError();
  }
};

std::mutex open_mutex;
std::map<const Store*, const Database*> open_databases;

uint64_t Property(const Database& database, rocksdb::ColumnFamilyHandle& family, const std::string& name) {
  uint64_t value = 0;
  database.db->GetIntProperty(&family, name, &value);
  return value;
}

StoreFigures::Family ReadFamily(const Database& database, rocksdb::ColumnFamilyHandle& family) {
  StoreFigures::Family figures = {
      .table_bytes = Property(database, family, Properties::kLiveSstFilesSize),
      .memtable_bytes = Property(database, family, Properties::kCurSizeAllMemTables),
      .pending_compaction_bytes = Property(database, family, Properties::kEstimatePendingCompactionBytes)};
  for (int level = 0; level < database.db->NumberLevels(&family); ++level) {
    std::string text;
    database.db->GetProperty(&family, Properties::kNumFilesAtLevelPrefix + std::to_string(level), &text);
    if (uint64_t files = 0; absl::SimpleAtoi(text, &files)) figures.table_files += files;
  }
  return figures;
}

}  // namespace

void AddMonitors(rocksdb::DBOptions& options) {
  options.info_log = std::make_shared<Logger>();
  options.listeners.push_back(std::make_shared<Listener>());
}

void SetFiguresSource(const Store& store, const Database* database) {
  const std::lock_guard lock(open_mutex);
  open_databases.erase(&store);
  if (database != nullptr) open_databases.emplace(&store, database);
}

absl::Status Counted(StoreAccess access, absl::Status status) {
  if (!status.ok()) CountStoreError(access, std::string(status.message()));
  return status;
}

StoreFigures ReadFigures(const Store& store) {
  const std::lock_guard lock(open_mutex);
  const Database& database = *open_databases.at(&store);
  const auto whole = [&](const std::string& name) { return Property(database, *database.records, name); };
  std::error_code error;
  const uint64_t free = std::filesystem::space(database.directory, error).available;
  return {.records = ReadFamily(database, *database.records),
          .payloads = ReadFamily(database, *database.payloads),
          .running_compactions = whole(Properties::kNumRunningCompactions),
          .stalled = whole(Properties::kIsWriteStopped) > 0 || whole(Properties::kActualDelayedWriteRate) > 0,
          .block_cache_bytes = whole(Properties::kBlockCacheUsage),
          .disk_free_bytes = error ? 0 : free};
}

}  // namespace vicinity
