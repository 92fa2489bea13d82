#include "cli/import/formats/file_checks.h"

#include <cerrno>
#include <filesystem>
#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace vicinity::cli {

namespace fs = std::filesystem;

absl::StatusOr<uint64_t> CheckFile(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  const fs::file_status status = fs::status(path, error);
  if (absolute.native().starts_with("/vsi") || (error && absl::StrContains(path, "://"))) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, " is not a local file. Download or unpack it, and import the copy."));
  }
  if (error) return absl::NotFoundError(absl::StrCat("Cannot read ", path, ": ", error.message(), "."));
  if (!fs::is_regular_file(status)) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, fs::is_directory(status) ? " is a directory" : " is a pipe or a device",
                     ". Name a heightmap file."));
  }
  if (!std::ifstream(path)) {
    return absl::PermissionDeniedError(
        absl::StrCat("Cannot read ", path, ": ", std::generic_category().message(errno), "."));
  }
  const uint64_t size = fs::file_size(path, error);
  if (size == 0)
    return absl::InvalidArgumentError(absl::StrCat(path, " is empty. Download or export it again."));
  if (FirstBytes(path, 64).starts_with("version https://git-lfs.")) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, " is only a Git LFS pointer. Fetch the file with `git lfs pull`."));
  }
  return size;
}

std::string FirstBytes(const std::string& path, size_t count) {
  std::string bytes(count, '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

std::string ExtensionOf(const std::string& path) {
  return absl::AsciiStrToLower(fs::path(path).extension().string());
}

absl::Status Damaged(const std::string& path, const std::string& detail) {
  return absl::DataLossError(
      absl::StrCat(path, " is truncated or damaged (", detail, "). Download or export it again."));
}

absl::Status ChangedMeanwhile(const std::string& path) {
  return absl::AbortedError(absl::StrCat(path, " changed while it was being read. Import it again."));
}

absl::Status DamagedSrtmTile(const std::string& path, uint64_t size) {
  return Damaged(path, absl::StrCat(size, " bytes, where an SRTM tile has 2884802 or 25934402"));
}

absl::Status UnnamedSrtmTile(const std::string& path) {
  return absl::InvalidArgumentError(absl::StrCat(
      path,
      ": only its name tells where an SRTM tile lies. Name it for its corner again, as in N44W072.hgt."));
}

}  // namespace vicinity::cli
