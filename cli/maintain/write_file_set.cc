#include <algorithm>

#include "absl/strings/str_cat.h"
#include "cli/maintain/actions.h"
#include "cli/maintain/calls.h"
#include "cli/maintain/folder_writer.h"
#include "cli/output.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

namespace fs = std::filesystem;

constexpr char kUnfinished[] = ".unfinished";

bool IsPackTable(const std::string& name) {
  return (name.starts_with("records-") || name.starts_with("payloads-")) && name.ends_with(".sst");
}

// Returns the tables of the pack that is there. Beside a pack, other files are left alone.
absl::StatusOr<std::vector<std::string>> CheckRoomFor(FileSet::Kind kind, const fs::path& folder) {
  std::error_code error;
  const bool pack = kind == FileSet::Kind::kPack;
  const bool replaces = pack && fs::exists(folder / FileSet::ListName(kind), error);
  std::vector<std::string> tables;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    if (pack && IsPackTable(name)) {
      tables.push_back(name);
    } else if (name != kUnfinished && name != "lost+found" && !replaces) {
      return absl::FailedPreconditionError(absl::StrCat(folder.string(),
                                                        " has other files. Name a new or empty folder",
                                                        pack ? ", or a pack to replace." : "."));
    }
  }
  return tables;
}

// The list comes last, and until then an older pack is whole: its tables have other names, or the same bytes.
absl::Status MoveIn(const FileSet& set, const fs::path& from, const fs::path& folder) {
  const auto move = [&](const std::string& name) {
    std::error_code ignored;
    fs::permissions(from / name, fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write,
                    fs::perm_options::remove, ignored);
    return os::RenameDurably(from / name, folder / name);
  };
  VIC_RETURN_IF_ERROR(os::WriteFileDurably(from / FileSet::ListName(set.kind), set.Text()));
  for (const FileSet::File& file : set.files) VIC_RETURN_IF_ERROR(move(file.name));
  return move(FileSet::ListName(set.kind));
}

absl::StatusOr<FileSet> Fill(const Globals& globals, FileSet::Kind kind, const fs::path& folder) {
  const absl::StatusOr<os::File> lock = os::LockDirectory(folder);
  if (absl::IsAlreadyExists(lock.status()))
    return absl::AbortedError(absl::StrCat("Another program is writing to ", folder.string(), "."));
  VIC_RETURN_IF_ERROR(lock.status());
  VIC_ASSIGN_OR_RETURN(const std::vector<std::string> old_tables, CheckRoomFor(kind, folder));

  FolderWriter writer(folder / kUnfinished);
  const auto write = [&](const v1::FilePiece& piece) {
    if (!piece.warning().empty()) Warn(piece.warning());
    if (!piece.name().empty()) VIC_RETURN_IF_ERROR(writer.Begin(piece.name()));
    return writer.Append(piece.data());
  };
  VIC_RETURN_IF_ERROR(ReceiveFiles(globals, kind, write));
  FileSet set = {.kind = kind};
  VIC_ASSIGN_OR_RETURN(set.files, writer.Finish());
  VIC_RETURN_IF_ERROR(MoveIn(set, writer.folder(), folder));
  for (const std::string& name : old_tables) {
    std::error_code ignored;
    if (std::ranges::count(set.files, name, &FileSet::File::name) == 0) fs::remove(folder / name, ignored);
  }
  return set;
}

}  // namespace

absl::StatusOr<FileSet> WriteFileSet(const Globals& globals, FileSet::Kind kind, const fs::path& folder) {
  VIC_RETURN_IF_ERROR(globals.CheckTarget());
  std::error_code ignored;
  const bool existed = fs::exists(folder, ignored);
  VIC_RETURN_IF_ERROR(CreateFolder(folder));
  absl::StatusOr<FileSet> set = Fill(globals, kind, folder);
  if (!set.ok() && !existed) fs::remove(folder, ignored);
  return set;
}

}  // namespace vicinity::cli
