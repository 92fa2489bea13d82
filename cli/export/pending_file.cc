#include "cli/export/pending_file.h"

#include <random>

#include "absl/strings/str_cat.h"
#include "common/os_files.h"

namespace vicinity::cli {

namespace fs = std::filesystem;

absl::StatusOr<std::unique_ptr<PendingFile>> PendingFile::Create(const std::string& target) {
  // Through any link, so that the link stays one.
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(target, error), error);
  if (error) return CannotWrite(target, error.message());
  const fs::file_status old = fs::status(resolved, error);
  if (fs::exists(old) && !fs::is_regular_file(old)) return CannotWrite(target, "it is not a file");

  const fs::path path = resolved.parent_path() / absl::StrCat(".vicinity-", std::random_device()(), ".part");
  // The handlers come first, so that the file never exists without them.
  std::unique_ptr<PendingFile> pending(new PendingFile(resolved, path));
  absl::StatusOr<os::File> file = os::CreateNewFile(path);
  if (!file.ok()) return CannotWrite(target, std::string(file.status().message()));
  pending->file_ = *std::move(file);
  if (fs::exists(old))
    fs::permissions(path, old.permissions() | fs::perms::owner_read | fs::perms::owner_write, error);
  return pending;
}

PendingFile::PendingFile(fs::path target, fs::path path)
    : target_(std::move(target)), path_(std::move(path)) {
  os::RemoveOnStopSignal(path_.c_str());
}

PendingFile::~PendingFile() {
  if (std::error_code ignored; file_.get() >= 0) fs::remove(path_, ignored);
  os::RemoveOnStopSignal(nullptr);
}

absl::Status PendingFile::Commit() {
  if (const absl::Status synced = os::Sync(file_); !synced.ok())
    return CannotWrite(target_, std::string(synced.message()));
  return os::RenameDurably(path_, target_);
}

absl::Status CannotWrite(const std::string& path, const std::string& reason) {
  return absl::FailedPreconditionError(absl::StrCat(
      "Cannot write ", path, ": ", reason, ". Choose a place that you can write to and that has room."));
}

}  // namespace vicinity::cli
