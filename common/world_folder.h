// A world's directory, as far as it can be understood without opening the database.
#pragma once

#include <cstdint>
#include <filesystem>

#include "absl/status/statusor.h"

namespace vicinity {

inline constexpr uint32_t kFormatVersion = 1;

enum class FolderState {
  kWorld,   // A world that this version can open.
  kVacant,  // Missing, empty, or left by a creation that was cut short: a world can be made here.
};

// Fails, naming the cause, for anything else: a file, a folder with other content, or a world from a newer
// version.
absl::StatusOr<FolderState> InspectFolder(const std::filesystem::path& folder);

absl::Status CreateFolder(const std::filesystem::path& folder);
// The database is created between these two calls, and the folder becomes a world with the second.
absl::Status BeginWorld(const std::filesystem::path& folder, uint32_t format = kFormatVersion);
absl::Status FinishWorld(const std::filesystem::path& folder);
// For a world that exists, and counts as one throughout.
absl::Status ReplaceMarker(const std::filesystem::path& folder, uint32_t format);

// A daemon holds the lock on this directory.
std::filesystem::path DatabasePath(const std::filesystem::path& folder);

// Where a world's daemon listens. The path is short, and depends on which directory the database is and not
// on its name: a world that is moved keeps its daemon, and one that is made in place of another does not get
// the old one's.
absl::StatusOr<std::filesystem::path> SocketPath(const std::filesystem::path& folder);

}  // namespace vicinity
