#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/file_set.h"
#include "common/os.h"

namespace vicinity::cli {

// Writes files durably into a folder of its own, and hashes them. It deletes the folder, and what that held
// before, unless the caller has moved it.
class FolderWriter {
 public:
  explicit FolderWriter(std::filesystem::path folder);
  FolderWriter(const FolderWriter&) = delete;
  FolderWriter& operator=(const FolderWriter&) = delete;
  ~FolderWriter();

  const std::filesystem::path& folder() const { return folder_; }

  absl::Status Begin(const std::string& name);
  absl::Status Append(std::string_view bytes);
  // Returns all the files, in order.
  absl::StatusOr<std::vector<FileSet::File>> Finish();

 private:
  absl::Status EndFile();
  absl::Status Explained(const absl::Status& cause) const;

  const std::filesystem::path folder_;
  std::vector<FileSet::File> files_;
  os::File file_;
  FileHash hash_;
};

}  // namespace vicinity::cli
