#include "cli/export/pending_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <random>

#include "absl/strings/str_cat.h"

namespace vicinity::cli {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> pending_path = nullptr;

void RemoveAndEnd(int signal) {
  if (const char* path = pending_path.load()) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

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
  pending->file_ = os::File(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (pending->file_.get() < 0) return CannotWrite(target, std::generic_category().message(errno));
  if (fs::exists(old))
    fs::permissions(path, old.permissions() | fs::perms::owner_read | fs::perms::owner_write, error);
  return pending;
}

PendingFile::PendingFile(fs::path target, fs::path path)
    : target_(std::move(target)), path_(std::move(path)) {
  pending_path = path_.c_str();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, RemoveAndEnd) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

PendingFile::~PendingFile() {
  if (file_.get() >= 0) unlink(path_.c_str());
  pending_path = nullptr;
}

absl::Status PendingFile::Commit() {
  if (fsync(file_.get()) != 0) return CannotWrite(target_, std::generic_category().message(errno));
  return os::RenameDurably(path_, target_);
}

absl::Status CannotWrite(const std::string& path, const std::string& reason) {
  return absl::FailedPreconditionError(absl::StrCat(
      "Cannot write ", path, ": ", reason, ". Choose a place that you can write to and that has room."));
}

}  // namespace vicinity::cli
