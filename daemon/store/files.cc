// Verifying and copying a store's files.
#include <rocksdb/metadata.h>

#include <fstream>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "daemon/store/database.h"
#include "proto/status_macros.h"

namespace vicinity {

absl::Status Store::VerifyTables() const {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  const std::unique_ptr<rocksdb::Iterator> next(
      database_->db->NewIterator(options, database_->records.get()));
  for (next->SeekToFirst(); next->Valid();) next->Next();
  VIC_RETURN_IF_ERROR(CheckRead(next->status()));
  return pack() != nullptr ? pack()->Verify() : absl::OkStatus();
}

absl::Status Store::VerifyFiles() const {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  return CheckRead(database_->db->VerifyChecksum(options));
}

absl::Status Store::CheckLog() const {
  std::error_code ignored;
  if (!database_->log_damaged && !std::filesystem::exists(database_->damaged_log(), ignored))
    return absl::OkStatus();
  return absl::DataLossError(
      "Its log was damaged, so edits that came after the damage are lost. After a power cut, those may all "
      "be unacknowledged ones. Restore a backup, or delete db/damaged-log in the world to accept it as it "
      "is.");
}

absl::Status Store::CopyFiles(
    std::mutex& writers,
    absl::FunctionRef<absl::Status(std::string_view name, std::string_view bytes, double share)> take) const {
  rocksdb::DB& db = *database_->db;
  const bool deletes = !database_->read_only;
  if (deletes) VIC_RETURN_IF_ERROR(Check(db.DisableFileDeletions()));
  const absl::Cleanup resume = [&] {
    if (deletes) db.EnableFileDeletions(/*force=*/false).PermitUncheckedError();
  };
  std::vector<rocksdb::LiveFileStorageInfo> files;
  {
    rocksdb::LiveFilesStorageInfoOptions options;
    options.wal_size_for_flush = UINT64_MAX;  // The logs are copied too, so a full disk is no obstacle.
    const std::lock_guard between_changes(writers);
    VIC_RETURN_IF_ERROR(CheckRead(db.GetLiveFilesStorageInfo(options, &files)));
  }
  double all_bytes = 1;
  for (const rocksdb::LiveFileStorageInfo& file : files) all_bytes += static_cast<double>(file.size);

  double given_bytes = 0;
  std::string piece;
  for (const rocksdb::LiveFileStorageInfo& file : files) {
    VIC_RETURN_IF_ERROR(take(file.relative_filename, file.replacement_contents, given_bytes / all_bytes));
    if (!file.replacement_contents.empty()) continue;
    std::ifstream stream(database_->directory / file.relative_filename, std::ios::binary);
    for (uint64_t left = file.size; left > 0; left -= piece.size()) {
      piece.resize(std::min<uint64_t>(left, 1 << 20));
      if (!stream.read(piece.data(), std::ssize(piece))) {
        return Counted(StoreAccess::kRead,
                       absl::DataLossError(
                           absl::StrCat("Cannot read all of the world's db/", file.relative_filename, ".")));
      }
      given_bytes += static_cast<double>(piece.size());
      VIC_RETURN_IF_ERROR(take("", piece, given_bytes / all_bytes));
    }
  }
  return absl::OkStatus();
}

}  // namespace vicinity
