// The lossless codec for strips of a layer. docs/disk-format.md gives the bytes. Any thread.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "proto/grid.h"

namespace vicinity {

struct StripShape {
  size_t width = 0;
  size_t rows = 0;
  size_t sample_bytes = 0;  // 1, 2 or 4.

  size_t row_bytes() const { return width * sample_bytes; }
  size_t bytes() const { return row_bytes() * rows; }
  friend bool operator==(const StripShape&, const StripShape&) = default;
};

inline StripShape ShapeOfStrip(int region_size, int strip, size_t sample_bytes) {
  return {static_cast<size_t>(region_size) + 1, static_cast<size_t>(StripRows(region_size, strip).size()),
          sample_bytes};
}

// The smallest form takes several times as long to encode, and no longer to decode.
enum class Effort : uint8_t { kSmallest, kQuickest };

// `samples` holds the rows end to end.
std::string EncodeStrip(const std::byte* samples, const StripShape& shape, Effort effort = Effort::kSmallest);

// The shape that an encoded strip claims to have, if it is one that a region can have.
std::optional<StripShape> ReadStripShape(std::string_view encoded);

// When decoded rows are next read. Those for later are written past the processor's caches, which takes half
// the time for memory that is in none of them.
enum class ReadBack : uint8_t { kAtOnce, kLater };

// Decodes into rows that start `pitch` bytes apart, and never reads from them. `scratch` needs
// StripScratchBytes(shape). Bytes that are not a strip of this shape give an error, and nothing outside the
// rows is written.
absl::Status DecodeStrip(std::string_view encoded, const StripShape& shape, std::byte* rows, size_t pitch,
                         std::span<std::byte> scratch, ReadBack read_back = ReadBack::kAtOnce);

inline size_t StripScratchBytes(const StripShape& shape) { return shape.bytes() + shape.row_bytes(); }

}  // namespace vicinity
