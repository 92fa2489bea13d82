#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "common/os.h"

namespace vicinity::cli {

// An empty file under a temporary name, beside the one that it is to replace. Unless it is committed, it is
// removed on destruction, or when the process is interrupted or told to end. One at a time.
class PendingFile {
 public:
  static absl::StatusOr<std::unique_ptr<PendingFile>> Create(const std::string& target);

  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const std::filesystem::path& path() const { return path_; }
  // Puts the file, which its writer has closed, in the target's place durably.
  absl::Status Commit();

 private:
  PendingFile(std::filesystem::path target, std::filesystem::path path);

  std::filesystem::path target_;
  std::filesystem::path path_;
  os::File file_;
};

absl::Status CannotWrite(const std::string& path, const std::string& reason);

}  // namespace vicinity::cli
