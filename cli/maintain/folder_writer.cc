#include "cli/maintain/folder_writer.h"

#include "absl/strings/str_cat.h"
#include "common/os_files.h"
#include "proto/status_macros.h"

namespace vicinity::cli {

FolderWriter::FolderWriter(std::filesystem::path folder) : folder_(std::move(folder)) {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

FolderWriter::~FolderWriter() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

absl::Status FolderWriter::Begin(const std::string& name) {
  VIC_RETURN_IF_ERROR(EndFile());
  if (!FileSet::IsFileName(name))
    return absl::InternalError("The daemon sent a file with an impossible name.");
  VIC_RETURN_IF_ERROR(CreateFolder(folder_));
  files_.push_back({.name = name});
  absl::StatusOr<os::File> file = os::CreateNewFile(folder_ / name);
  if (!file.ok()) return Explained(file.status());
  file_ = *std::move(file);
  return absl::OkStatus();
}

absl::Status FolderWriter::Append(std::string_view bytes) {
  if (bytes.empty()) return absl::OkStatus();
  if (file_.get() < 0) return absl::InternalError("The daemon sent bytes of no file.");
  VIC_RETURN_IF_ERROR(Explained(os::WriteAt(file_, files_.back().bytes, std::as_bytes(std::span(bytes)))));
  files_.back().bytes += bytes.size();
  hash_.Add(bytes);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<FileSet::File>> FolderWriter::Finish() {
  VIC_RETURN_IF_ERROR(EndFile());
  if (files_.empty()) return absl::DataLossError("There are no files to write.");
  // For the names.
  VIC_ASSIGN_OR_RETURN(const os::File directory, os::LockDirectory(folder_));
  VIC_RETURN_IF_ERROR(Explained(os::Sync(directory)));
  return files_;
}

absl::Status FolderWriter::EndFile() {
  if (file_.get() < 0) return absl::OkStatus();
  files_.back().hash = hash_.Take();
  return Explained(os::Sync(std::exchange(file_, os::File())));
}

absl::Status FolderWriter::Explained(const absl::Status& cause) const {
  if (cause.ok()) return cause;
  return {cause.code(),
          absl::StrCat("Cannot write in ", folder_.parent_path().string(), ": ", cause.message(), ".")};
}

}  // namespace vicinity::cli
