#include "proto/strip_codec.h"

#include <lz4.h>
#include <lz4hc.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <vector>

#include "proto/grid.h"
#include "proto/strip_filter.h"

namespace vicinity {
namespace {

static_assert(std::endian::native == std::endian::little,
              "Samples and headers are stored as they lie in memory.");

enum class Filter : uint8_t { kNone = 0, kRowDelta = 1 };

struct Header {
  Filter filter;
  uint8_t sample_bytes;
  uint16_t width;
  uint16_t rows;
};
static_assert(sizeof(Header) == 6);

// Higher levels take several times as long on real terrain, and save one or two percent.
constexpr int kCompressionLevel = 4;

const char* AsChars(const std::byte* bytes) { return reinterpret_cast<const char*>(bytes); }

}  // namespace

std::string EncodeStrip(const std::byte* samples, const StripShape& shape, Effort effort) {
  const int size = static_cast<int>(shape.bytes());
  const int bound = LZ4_compressBound(size);
  std::string encoded(sizeof(Header) + bound, '\0');
  char* body = encoded.data() + sizeof(Header);

  // The fast compressor ranks the two forms as the slow one would, at a few percent of its cost.
  std::vector<std::byte> planes(size);
  FilterRows(samples, shape, planes.data());
  const int plain = LZ4_compress_default(AsChars(samples), body, size, bound);
  int packed = LZ4_compress_default(AsChars(planes.data()), body, size, bound);
  const bool filter = packed < plain;
  if (effort == Effort::kSmallest) {
    packed = LZ4_compress_HC(AsChars(filter ? planes.data() : samples), body, size, bound, kCompressionLevel);
  } else if (!filter) {
    packed = LZ4_compress_default(AsChars(samples), body, size, bound);
  }

  const Header header = {filter ? Filter::kRowDelta : Filter::kNone, static_cast<uint8_t>(shape.sample_bytes),
                         static_cast<uint16_t>(shape.width), static_cast<uint16_t>(shape.rows)};
  std::memcpy(encoded.data(), &header, sizeof(header));
  encoded.resize(sizeof(Header) + packed);
  return encoded;
}

std::optional<StripShape> ReadStripShape(std::string_view encoded) {
  Header header{};
  if (encoded.size() < sizeof(header)) return std::nullopt;
  std::memcpy(&header, encoded.data(), sizeof(header));
  if (header.filter > Filter::kRowDelta || !std::has_single_bit(header.sample_bytes) ||
      header.sample_bytes > 4 || header.width > kMaxRegionSize + 1 || header.rows > kStripRows + 1 ||
      header.width == 0 || header.rows == 0) {
    return std::nullopt;
  }
  return StripShape{header.width, header.rows, header.sample_bytes};
}

absl::Status DecodeStrip(std::string_view encoded, const StripShape& shape, std::byte* rows, size_t pitch,
                         std::span<std::byte> scratch, ReadBack read_back) {
  if (ReadStripShape(encoded) != shape)
    return absl::DataLossError("A strip's header does not match its layer.");
  if (scratch.size() < StripScratchBytes(shape))
    return absl::InternalError("The strip scratch is too small.");
  const std::string_view body = encoded.substr(sizeof(Header));
  const int size = static_cast<int>(shape.bytes());
  if (LZ4_decompress_safe(body.data(), reinterpret_cast<char*>(scratch.data()), static_cast<int>(body.size()),
                          size) != size) {
    return absl::DataLossError("A strip's compressed data is damaged.");
  }
  const RowsOut out = {rows, pitch, read_back};
  if (static_cast<Filter>(encoded[0]) == Filter::kRowDelta) {
    UnfilterRows(scratch.data(), shape, out, scratch.data() + size);
  } else {
    CopyRows(scratch.data(), shape, out);
  }
  return absl::OkStatus();
}

}  // namespace vicinity
