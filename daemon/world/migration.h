// Brings a world of an earlier format up to date. See "Migrations" in docs/disk-format.md.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "daemon/store/store.h"

namespace vicinity {

// From one format to the next, a bounded piece at a time. It puts the writes for the piece that starts at
// `cursor`, which is empty at first, into `batch`, and returns where the next starts, or nothing after the
// last. Each piece takes effect exactly once, whenever the daemon dies.
using Migration = std::function<absl::StatusOr<std::optional<std::string>>(
    const Store& store, const std::string& cursor, Batch& batch)>;

// The first leads from format 1 to 2, and the last to kFormatVersion.
std::span<const Migration> Migrations();

// Runs those that the world in `folder` still lacks. One that is `fresh` is empty, and needs none. Nothing
// else may use the store yet.
absl::Status Migrate(const std::filesystem::path& folder, Store& store, bool fresh,
                     std::span<const Migration> migrations = Migrations());

}  // namespace vicinity
