#include <fstream>

#include "absl/strings/str_cat.h"
#include "cli/daemon_calls.h"
#include "cli/maintain/actions.h"
#include "cli/maintain/folder_writer.h"
#include "cli/output.h"
#include "common/daemon_use.h"
#include "common/launcher.h"
#include "common/os_service.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

namespace fs = std::filesystem;

absl::Status CopyChecked(const fs::path& backup, const FileSet& set, FolderWriter& writer) {
  const auto damaged = [&](const FileSet::File& file) {
    return absl::DataLossError(
        absl::StrCat((backup / file.name).string(), " is damaged or cannot be read. Nothing was restored."));
  };
  double all_bytes = 1;
  for (const FileSet::File& file : set.files) all_bytes += static_cast<double>(file.bytes);
  double copied_bytes = 0;
  ProgressLine progress;
  std::string piece;
  for (const FileSet::File& file : set.files) {
    VIC_RETURN_IF_ERROR(writer.Begin(file.name));
    std::ifstream stream(backup / file.name, std::ios::binary);
    for (uint64_t left = file.bytes; left > 0; left -= piece.size()) {
      piece.resize(std::min<uint64_t>(left, 1 << 20));
      if (!stream.read(piece.data(), std::ssize(piece))) return damaged(file);
      VIC_RETURN_IF_ERROR(writer.Append(piece));
      copied_bytes += static_cast<double>(piece.size());
      progress.ShowBar("Restoring", copied_bytes / all_bytes);
    }
  }
  VIC_ASSIGN_OR_RETURN(const std::vector<FileSet::File> copies, writer.Finish());
  for (size_t i = 0; i < copies.size(); ++i) {
    if (copies[i].hash != set.files[i].hash) return damaged(set.files[i]);
  }
  return absl::OkStatus();
}

absl::Status InUse(const fs::path& world) {
  return absl::FailedPreconditionError(absl::StrCat(
      world.string(), " is in use. End its games, its commands and its service, and then restore it."));
}

absl::Status StopIdleDaemon(const Globals& globals) {
  const std::optional<std::string> address = FindDaemon(globals.world);
  if (!address) return absl::OkStatus();
  const absl::StatusOr<v1::GetStatusResponse> status = GetStatus({.address = *address});
  if (status.ok() && !IsUnused(*status)) return InUse(globals.world);
  return StopDaemon(globals).status();
}

absl::StatusOr<os::File> Lock(const fs::path& directory, const fs::path& world) {
  absl::StatusOr<os::File> lock = os::LockDirectory(directory);
  if (absl::IsAlreadyExists(lock.status())) return InUse(world);
  return lock;
}

// No daemon runs meanwhile: each needs the lock on the folder to start, and holds that on the database.
absl::Status Install(const fs::path& backup, const FileSet& set, const fs::path& world) {
  VIC_ASSIGN_OR_RETURN(const os::File folder_lock, Lock(world, world));
  // A world whose marker is damaged counts as one.
  const bool vacant = InspectFolder(world).value_or(FolderState::kWorld) == FolderState::kVacant;
  if (vacant) VIC_RETURN_IF_ERROR(BeginWorld(world, set.format));
  const fs::path database = DatabasePath(world);
  std::error_code ignored;
  const bool replaces = fs::exists(database, ignored);
  VIC_ASSIGN_OR_RETURN(const os::File database_lock, replaces ? Lock(database, world) : os::File());

  FolderWriter writer(database.string() + ".restoring");
  VIC_RETURN_IF_ERROR(CopyChecked(backup, set, writer));
  VIC_RETURN_IF_ERROR(replaces ? os::SwapFolders(writer.folder(), database)
                               : os::RenameDurably(writer.folder(), database));
  // The writer deletes its folder, which has the old database by now.
  return vacant ? FinishWorld(world) : ReplaceMarker(world, set.format);
}

}  // namespace

absl::StatusOr<FileSet> Restore(const Globals& globals, const fs::path& backup, bool force) {
  VIC_RETURN_IF_ERROR(globals.CheckTarget());
  if (globals.world.empty()) return UsageError("A restore needs the world's folder: give -w DIR.");
  if (!globals.base.empty())
    return UsageError("A restore takes no --base. Give that when you next use the world.");
  VIC_ASSIGN_OR_RETURN(FileSet set, FileSet::Read(backup, FileSet::Kind::kBackup));
  const absl::StatusOr<FolderState> state = InspectFolder(globals.world);
  if (!absl::IsDataLoss(state.status())) VIC_RETURN_IF_ERROR(state.status());
  if (!force && !(state.ok() && *state == FolderState::kVacant)) {
    return absl::FailedPreconditionError(
        absl::StrCat("There is a world at ", globals.world,
                     " already. Name a new folder, or give --force to lose all that it has."));
  }
  VIC_RETURN_IF_ERROR(StopIdleDaemon(globals));
  VIC_RETURN_IF_ERROR(CreateFolder(globals.world));
  VIC_RETURN_IF_ERROR(Install(backup, set, globals.world));
  return set;
}

}  // namespace vicinity::cli
