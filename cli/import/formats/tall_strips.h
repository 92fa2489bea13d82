#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"

struct tiff;

namespace vicinity::cli {

// Reads a TIFF with very large compressed strips, often just one, row by row. GDAL would hold a whole strip,
// both packed and unpacked. One thread.
class TallStrips {
 public:
  // Whether the file is such a TIFF, with `row_bytes` in each row as it is stored.
  static bool AreIn(const std::string& path, size_t row_bytes);
  static absl::StatusOr<std::unique_ptr<TallStrips>> Open(const std::string& path, size_t row_bytes);

  TallStrips(const TallStrips&) = delete;
  TallStrips& operator=(const TallStrips&) = delete;
  ~TallStrips();

  // Fills `row_bytes` bytes with samples in this machine's byte order. Fastest from the first row to the
  // last.
  absl::Status ReadRow(int64_t row, std::byte* samples);

 private:
  TallStrips(std::string path, std::span<char> file) : path_(std::move(path)), file_(file) {}
  void OpenTiff();

  std::string path_;
  std::span<char> file_;  // Mapped.
  uint64_t position_ = 0;
  std::string complaint_;
  tiff* tiff_ = nullptr;
  int64_t next_row_ = 0;
};

}  // namespace vicinity::cli
