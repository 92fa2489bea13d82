// OpenDatabase().
#include "absl/strings/str_cat.h"
#include "common/os_service.h"
#include "daemon/monitor/log.h"
#include "daemon/store/database.h"

namespace vicinity {
namespace {

namespace fs = std::filesystem;
using Families = std::vector<rocksdb::ColumnFamilyDescriptor>;

// Returns the write-ahead logs that hold anything, of which a clean stop leaves none. RocksDB starts one at
// every opening, and deletes old ones only after a write.
std::vector<fs::path> DeleteEmptyLogs(const fs::path& directory) {
  std::vector<fs::path> logs;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(directory, ignored)) {
    if (entry.path().extension() != ".log") continue;
    if (entry.file_size(ignored) > 0) {
      logs.push_back(entry);
    } else {
      fs::remove(entry, ignored);
    }
  }
  return logs;
}

// A real opening stops in silence at the first record that it cannot read, whether a crash cut that short or
// it was damaged later. This tells the two apart, and changes nothing.
bool HasDamagedLog(rocksdb::DBOptions options, const Families& families, const fs::path& directory) {
  const auto opens = [&](rocksdb::WALRecoveryMode mode) {
    options.wal_recovery_mode = mode;
    std::vector<rocksdb::ColumnFamilyHandle*> handles;
    rocksdb::DB* db = nullptr;
    if (!rocksdb::DB::OpenForReadOnly(options, directory, families, &handles, &db).ok()) return false;
    for (const rocksdb::ColumnFamilyHandle* handle : handles) delete handle;
    delete db;
    return true;
  };
  return !opens(rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords) &&
         opens(rocksdb::WALRecoveryMode::kPointInTimeRecovery);
}

}  // namespace

absl::Status OpenDatabase(const rocksdb::DBOptions& options, const Families& families, Database& database) {
  const fs::path& directory = database.directory;
  const bool create = options.create_if_missing;
  const std::vector<fs::path> logs = DeleteEmptyLogs(directory);
  if (!create && !logs.empty() && HasDamagedLog(options, families, directory)) {
    Log(LogLevel::kError, "The world's log is damaged, so edits may be lost. Run `vicinity check`.");
    std::error_code error;
    fs::create_directory(database.damaged_log(), error);
    database.log_damaged = static_cast<bool>(error);
    for (const fs::path& log : logs) fs::copy_file(log, database.damaged_log() / log.filename(), error);
  }

  std::vector<rocksdb::ColumnFamilyHandle*> handles;
  rocksdb::DB* db = nullptr;
  rocksdb::Status status;
  database.read_only = !create && !os::CheckWritable(directory).ok();
  if (!database.read_only) {
    status = rocksdb::DB::Open(options, directory, families, &handles, &db);
    database.read_only = database.opened_full = !create && status.IsNoSpace();
  }
  if (database.read_only) status = rocksdb::DB::OpenForReadOnly(options, directory, families, &handles, &db);
  if (!create && (status.IsCorruption() || status.IsInvalidArgument() || status.IsPathNotFound())) {
    return absl::DataLossError(
        absl::StrCat("A file in the world's db folder is damaged or missing. Restore a backup. ",
                     Check(status).message()));
  }
  if (!status.ok()) return Check(status);
  database.db.reset(db);
  database.records.reset(handles[0]);
  database.payloads.reset(handles[1]);
  return absl::OkStatus();
}

}  // namespace vicinity
