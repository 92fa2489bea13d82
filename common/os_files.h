// As os.h, for the large and temporary files of import and export. An error's message is only its cause, for
// the caller to put in a sentence.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>

#include "common/os.h"

namespace vicinity::os {

// Fails if there is one already.
absl::StatusOr<File> CreateNewFile(const std::filesystem::path& path);
// It is gone however the process ends.
absl::StatusOr<File> CreateNamelessFile(const std::filesystem::path& folder);
absl::Status WriteAt(const File& file, uint64_t offset, std::span<const std::byte> bytes);
// Fails unless it can fill `bytes`.
absl::Status ReadAt(const File& file, uint64_t offset, std::span<std::byte> bytes);
absl::Status Sync(const File& file);

// The file's first `bytes`, to be read only, until Unmap().
absl::StatusOr<std::span<char>> Map(const File& file, size_t bytes);
// Takes the mapping's pages out of the resident set. It stays valid.
void ReleasePages(std::span<char> mapping);
void Unmap(std::span<char> mapping);

// Deletes that file if the process is interrupted or told to end, until the next call. Null is none.
void RemoveOnStopSignal(const char* path);

}  // namespace vicinity::os
