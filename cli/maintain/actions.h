#pragma once

#include <filesystem>

#include "cli/globals.h"
#include "common/file_set.h"

namespace vicinity::cli {

// Prints the report, and fails if any damage is left.
absl::Status Check(const Globals& globals, bool repair);

// Both leave what was there if they fail, and return the files. A pack replaces an older one in the folder.
absl::StatusOr<FileSet> WriteFileSet(const Globals& globals, FileSet::Kind kind,
                                     const std::filesystem::path& folder);
absl::StatusOr<FileSet> Restore(const Globals& globals, const std::filesystem::path& backup, bool force);

}  // namespace vicinity::cli
