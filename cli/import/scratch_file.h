#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "common/os.h"

namespace vicinity::cli {

// A file in the temporary folder that has no name, so that it is gone however the process ends.
class ScratchFile {
 public:
  static absl::StatusOr<ScratchFile> Create();

  absl::Status Write(uint64_t offset, std::span<const std::byte> bytes);
  absl::Status Read(uint64_t offset, std::span<std::byte> bytes) const;
  const os::File& file() const { return file_; }

 private:
  explicit ScratchFile(os::File file) : file_(std::move(file)) {}

  os::File file_;
};

}  // namespace vicinity::cli
