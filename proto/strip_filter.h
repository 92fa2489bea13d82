// The row-delta filter. Each sample's bits, taken as an integer, less those of the sample above it, are
// zigzag coded and split into byte planes. Smooth ground then has high planes that are nearly all zero.
#pragma once

#include <cstddef>

#include "proto/strip_codec.h"

namespace vicinity {

// `samples` and `planes` both hold shape.bytes().
void FilterRows(const std::byte* samples, const StripShape& shape, std::byte* planes);

// The inverse, in SIMD. `above` is scratch for one row.
void UnfilterRows(const std::byte* planes, const StripShape& shape, std::byte* rows, size_t pitch,
                  std::byte* above);

}  // namespace vicinity
