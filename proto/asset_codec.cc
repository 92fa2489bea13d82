#include "proto/asset_codec.h"

#include <lz4.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "proto/status_macros.h"

namespace vicinity {
namespace {

constexpr char kMark = 'A';
constexpr size_t kHeaderBytes = 1 + sizeof(uint32_t);

uint32_t SizeOf(std::string_view encoded) {
  uint32_t size = 0;
  if (IsAssetPart(encoded)) std::memcpy(&size, &encoded[1], sizeof(size));
  return size;
}

}  // namespace

std::string EncodeAssetPart(std::string_view data) {
  const auto size = static_cast<int32_t>(data.size());
  std::string encoded(kHeaderBytes + LZ4_compressBound(size), kMark);
  std::memcpy(&encoded[1], &size, sizeof(size));
  encoded.resize(kHeaderBytes + LZ4_compress_default(data.data(), &encoded[kHeaderBytes],
                                                     static_cast<int>(data.size()), LZ4_compressBound(size)));
  return encoded;
}

bool IsAssetPart(std::string_view encoded) { return encoded.size() > kHeaderBytes && encoded[0] == kMark; }

absl::Status DecodeAssetPart(std::string_view encoded, std::span<std::byte> data) {
  const auto size = static_cast<int>(data.size());
  const bool whole = IsAssetPart(encoded) && SizeOf(encoded) == data.size() &&
                     LZ4_decompress_safe(&encoded[kHeaderBytes], reinterpret_cast<char*>(data.data()),
                                         static_cast<int>(encoded.size() - kHeaderBytes), size) == size;
  return whole ? absl::OkStatus() : absl::DataLossError("A part of an asset is damaged.");
}

absl::StatusOr<std::string> DecodeAssetPart(std::string_view encoded) {
  std::string data(std::min<size_t>(SizeOf(encoded), kAssetPartBytes), '\0');
  VIC_RETURN_IF_ERROR(DecodeAssetPart(encoded, std::as_writable_bytes(std::span(data))));
  return data;
}

}  // namespace vicinity
