#include "common/world_folder.h"

#include <fstream>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/file_set.h"
#include "common/os.h"
#include "proto/hash.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

namespace fs = std::filesystem;

constexpr char kMarker[] = "VICINITY";
constexpr char kUnfinishedMarker[] = "VICINITY.creating";
constexpr char kMarkerText[] = "vicinity world format ";
constexpr size_t kMaxSocketPath = 107;

absl::Status Unreadable(const fs::path& path, const std::error_code& error) {
  return absl::FailedPreconditionError(
      absl::StrCat("Cannot read ", path.string(), ": ", error.message(), "."));
}

absl::StatusOr<FolderState> ReadMarker(const fs::path& folder) {
  std::ifstream file(folder / kMarker);
  if (!file) return Unreadable(folder / kMarker, {errno, std::generic_category()});
  std::string line;
  std::getline(file, line);
  absl::string_view text = line;
  absl::ConsumePrefix(&text, "\xEF\xBB\xBF");
  uint64_t version = 0;
  if (!absl::ConsumePrefix(&text, kMarkerText) || !absl::SimpleAtoi(text, &version) || version == 0) {
    return absl::DataLossError(absl::StrCat((folder / kMarker).string(), " is damaged: it should read \"",
                                            kMarkerText, kFormatVersion, "\"."));
  }
  if (version > kFormatVersion) {
    return absl::FailedPreconditionError(
        absl::StrCat(folder.string(), " was stored by a newer version of Vicinity (format ", version,
                     "; this one reads up to format ", kFormatVersion, "). Upgrade Vicinity to open it."));
  }
  return FolderState::kWorld;
}

}  // namespace

absl::StatusOr<FolderState> InspectFolder(const fs::path& folder) {
  std::error_code error;
  const fs::file_status status = fs::status(folder, error);
  if (status.type() == fs::file_type::not_found) return FolderState::kVacant;
  if (error) return Unreadable(folder, error);
  if (!fs::is_directory(status)) {
    return absl::FailedPreconditionError(
        absl::StrCat(folder.string(), " is a file, not a world. A world is a folder."));
  }
  // In the order in which a daemon that is creating the world just now passes through these states.
  const bool empty = fs::is_empty(folder, error);
  if (error) return Unreadable(folder, error);
  if (empty || fs::exists(folder / kUnfinishedMarker, error)) return FolderState::kVacant;
  if (fs::exists(folder / kMarker, error)) return ReadMarker(folder);
  if (fs::exists(folder / FileSet::ListName(FileSet::Kind::kPack), error)) {
    return absl::FailedPreconditionError(absl::StrCat(
        folder.string(),
        " is a pack, not a world. Give it as the base of a world that keeps the saves (--base)."));
  }
  if (fs::exists(folder / FileSet::ListName(FileSet::Kind::kBackup), error)) {
    return absl::FailedPreconditionError(absl::StrCat(
        folder.string(), " is a backup, not a world. `vicinity -w DIR restore` makes a world of it."));
  }
  return absl::FailedPreconditionError(
      absl::StrCat(folder.string(), " is not a Vicinity world: it has other files and no ", kMarker,
                   " file. Name a world, or a new or empty folder to create one in."));
}

absl::Status CreateFolder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("Cannot create ", folder.string(), ": ", error.message(), "."));
}

absl::Status BeginWorld(const fs::path& folder, uint32_t format) {
  VIC_RETURN_IF_ERROR(
      os::WriteFileDurably(folder / kUnfinishedMarker, absl::StrCat(kMarkerText, format, "\n")));
  return CreateFolder(DatabasePath(folder));
}

absl::Status FinishWorld(const fs::path& folder) {
  return os::RenameDurably(folder / kUnfinishedMarker, folder / kMarker);
}

absl::Status ReplaceMarker(const fs::path& folder, uint32_t format) {
  const fs::path draft = folder / absl::StrCat(kMarker, ".new");
  VIC_RETURN_IF_ERROR(os::WriteFileDurably(draft, absl::StrCat(kMarkerText, format, "\n")));
  return os::RenameDurably(draft, folder / kMarker);
}

fs::path DatabasePath(const fs::path& folder) { return folder / "db"; }

absl::StatusOr<fs::path> SocketPath(const fs::path& folder) {
  VIC_ASSIGN_OR_RETURN(const std::string identity, os::DirectoryIdentity(DatabasePath(folder)));
  VIC_ASSIGN_OR_RETURN(const fs::path directory, os::PrivateRuntimeDirectory());
  const uint64_t hash = Hash64(identity);
  fs::path socket = directory / absl::StrCat(absl::Hex(hash, absl::kZeroPad16), ".sock");
  if (socket.native().size() > kMaxSocketPath) {
    return absl::FailedPreconditionError(
        absl::StrCat(directory.string(), " is too long a path for a socket. Shorten VICINITY_RUNTIME_DIR."));
  }
  return socket;
}

}  // namespace vicinity
