// What every format checks and says about its files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace vicinity::cli {

// The size of a local, regular, readable file that is not empty. An error for anything else.
absl::StatusOr<uint64_t> CheckFile(const std::string& path);

// Padded with zeros if the file is shorter.
std::string FirstBytes(const std::string& path, size_t count);

// With its dot, in lower case.
std::string ExtensionOf(const std::string& path);

absl::Status Damaged(const std::string& path, const std::string& detail);
absl::Status ChangedMeanwhile(const std::string& path);
absl::Status DamagedSrtmTile(const std::string& path, uint64_t size);
absl::Status UnnamedSrtmTile(const std::string& path);

}  // namespace vicinity::cli
