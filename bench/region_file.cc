#include "bench/region_file.h"

#include <fcntl.h>
#include <lz4.h>
#include <lz4hc.h>
#include <unistd.h>
#include <zstd.h>

#include <array>
#include <cstring>

#include "common/os.h"

namespace vicinity::bench {
namespace {

namespace fs = std::filesystem;

// Godot's defaults.
constexpr size_t kBlockBytes = 4096;
constexpr int kZstdLevel = 3;

constexpr std::array<char, 4> kMagic = {'R', 'S', 'C', 'C'};

struct Header {
  std::array<char, 4> magic = kMagic;
  uint32_t mode = 2;
  uint32_t block_bytes = kBlockBytes;
  uint32_t total_bytes = kRegionBytes;
  // Godot ends with the remainder, even when that is empty.
  std::array<uint32_t, kRegionBytes / kBlockBytes + 1> sizes{};
};

// Above what either codec can make of a region.
constexpr size_t kMaxFileBytes = kRegionBytes + kRegionBytes / 8;

// Both return an empty string if they fail.
std::string EncodeZstdBlocks(std::span<const std::byte> region) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  Header header;
  std::string file(kMaxFileBytes, '\0');
  size_t used = sizeof(header);
  for (uint32_t& size : header.sizes) {
    const std::span<const std::byte> block = region.first(std::min(kBlockBytes, region.size()));
    region = region.subspan(block.size());
    const size_t result = ZSTD_compressCCtx(context.get(), &file[used], file.size() - used, block.data(),
                                            block.size(), kZstdLevel);
    if (ZSTD_isError(result) != 0) return {};
    size = result;
    used += result;
  }
  std::memcpy(file.data(), &header, sizeof(header));
  file.resize(used);
  file.append(kMagic.data(), kMagic.size());
  return file;
}

std::string EncodeLz4(std::span<const std::byte> region) {
  std::string file(kMaxFileBytes, '\0');
  file.resize(LZ4_compress_HC(reinterpret_cast<const char*>(region.data()), file.data(), kRegionBytes,
                              kMaxFileBytes, LZ4HC_CLEVEL_DEFAULT));
  return file;
}

bool DecodeLz4(std::string_view file, std::byte* region) {
  return LZ4_decompress_safe(file.data(), reinterpret_cast<char*>(region), static_cast<int>(file.size()),
                             kRegionBytes) == int{kRegionBytes};
}

}  // namespace

fs::path RegionFolder(const fs::path& root, Codec codec) {
  return root / (codec == Codec::kLz4 ? "lz4" : "zstd");
}

fs::path RegionPath(const fs::path& root, Codec codec, Place place) {
  return RegionFolder(root, codec) / absl::StrCat(place.x, "_", place.z);
}

absl::Status WriteRegionFile(const fs::path& path, Codec codec, std::span<const std::byte> region) {
  const std::string file = codec == Codec::kLz4 ? EncodeLz4(region) : EncodeZstdBlocks(region);
  if (file.empty()) return absl::InternalError(absl::StrCat("Cannot compress ", path.string(), "."));
  return os::WriteFileDurably(path, file);
}

RegionReader::RegionReader(Codec codec)
    : codec_(codec), file_(kMaxFileBytes), context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {}

absl::Status RegionReader::Read(const fs::path& path, std::byte* region) {
  const os::File source(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const ssize_t size = read(source.get(), file_.data(), file_.size());
  const std::string_view file(file_.data(), std::max<ssize_t>(size, 0));
  if (codec_ == Codec::kLz4 ? DecodeLz4(file, region) : DecodeZstdBlocks(file, region))
    return absl::OkStatus();
  return absl::DataLossError(absl::StrCat(path.string(), " is missing or damaged. Run with --rebuild."));
}

bool RegionReader::DecodeZstdBlocks(std::string_view file, std::byte* region) {
  Header header;
  if (file.size() < sizeof(header)) return false;
  std::memcpy(&header, file.data(), sizeof(header));
  file.remove_prefix(sizeof(header));
  for (size_t block = 0; block < kRegionBytes / kBlockBytes; ++block) {
    const size_t size = header.sizes[block];
    if (size > file.size() || ZSTD_decompressDCtx(context_.get(), region + block * kBlockBytes, kBlockBytes,
                                                  file.data(), size) != kBlockBytes) {
      return false;
    }
    file.remove_prefix(size);
  }
  return true;
}

}  // namespace vicinity::bench
