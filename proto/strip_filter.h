// The row-delta filter. Each sample's bits, taken as an integer, less those of the sample above it, are
// zigzag coded and split into byte planes. Smooth ground then has high planes that are nearly all zero.
#pragma once

#include <cstddef>

#include "proto/strip_codec.h"

namespace vicinity {

// `samples` and `planes` both hold shape.bytes().
void FilterRows(const std::byte* samples, const StripShape& shape, std::byte* planes);

// Rows that start `pitch` bytes apart.
struct RowsOut {
  std::byte* first;
  size_t pitch;
  ReadBack read_back;
};

// The inverse, in SIMD. `above` is scratch for one row.
void UnfilterRows(const std::byte* planes, const StripShape& shape, const RowsOut& out, std::byte* above);

// For samples that were not filtered.
void CopyRows(const std::byte* samples, const StripShape& shape, const RowsOut& out);

}  // namespace vicinity
