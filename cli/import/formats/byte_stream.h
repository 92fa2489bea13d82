// The bytes of a file, which may be packed. Errors name the file. One thread.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace vicinity::cli {

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  virtual uint64_t size() const = 0;
  // Packed bytes are fastest to read in order, and their checksum is tested on reading the last.
  virtual absl::Status Read(uint64_t offset, std::span<char> bytes) = 0;
};

absl::StatusOr<std::unique_ptr<ByteStream>> OpenPlainFile(const std::string& path);
absl::StatusOr<std::unique_ptr<ByteStream>> OpenGzipFile(const std::string& path);

// The full names of what a zip archive holds.
absl::StatusOr<std::vector<std::string>> ListZip(const std::string& path);
absl::StatusOr<std::unique_ptr<ByteStream>> OpenZipEntry(const std::string& path, const std::string& entry);

}  // namespace vicinity::cli
