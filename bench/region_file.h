// The in-process streamer's files: one a region, holding kRegionBytes.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "bench/layout.h"

struct ZSTD_DCtx_s;

namespace vicinity::bench {

enum class Codec {
  kZstdBlocks,  // Godot's compressed container: a table of sizes, then a zstd frame for each 4 KiB.
  kLz4,         // One LZ4-HC block.
};

// The folder under `root` that holds a codec's files, and a file in it.
std::filesystem::path RegionFolder(const std::filesystem::path& root, Codec codec);
std::filesystem::path RegionPath(const std::filesystem::path& root, Codec codec, Place place);

absl::Status WriteRegionFile(const std::filesystem::path& path, Codec codec,
                             std::span<const std::byte> region);

// Keeps its file buffer and its zstd context from one file to the next. One thread.
class RegionReader {
 public:
  explicit RegionReader(Codec codec);

  // `region` has room for kRegionBytes.
  absl::Status Read(const std::filesystem::path& path, std::byte* region);

 private:
  bool DecodeZstdBlocks(std::string_view file, std::byte* region);

  Codec codec_;
  std::vector<char> file_;
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> context_;
};

}  // namespace vicinity::bench
