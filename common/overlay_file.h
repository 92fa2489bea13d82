// An exported overlay, in memory. docs/disk-format.md gives the bytes. Any thread.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace vicinity {

// Replaces the file durably, or leaves it as it was. Each of `parts` is a serialised OverlayPart.
absl::Status WriteOverlayFile(const std::filesystem::path& path, const std::vector<std::string>& parts);

// Errors begin with `path`.
absl::StatusOr<std::vector<std::string>> ReadOverlayFile(const std::filesystem::path& path);

}  // namespace vicinity
