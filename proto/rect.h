#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "proto/grid.h"

namespace vicinity {

// A rectangle of samples, or of regions, by their indices.
struct Rect {
  Range x;
  Range z;

  bool empty() const { return x.empty() || z.empty(); }
  int64_t area() const { return x.size() * z.size(); }
  Rect Intersect(const Rect& other) const { return {x.Intersect(other.x), z.Intersect(other.z)}; }
  // The least that holds both.
  Rect Union(const Rect& other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    return {{std::min(x.first, other.x.first), std::max(x.last, other.x.last)},
            {std::min(z.first, other.z.first), std::max(z.last, other.z.last)}};
  }
  Rect Grown(int64_t by) const { return {{x.first - by, x.last + by}, {z.first - by, z.last + by}}; }
  friend bool operator==(const Rect&, const Rect&) = default;
};

// No terrain has a sample further from its origin.
inline constexpr int64_t kMaxSampleIndex = int64_t{1} << 40;

// The level-0 samples that hold data.
inline Rect DataOf(const Grid& grid) { return {grid.Samples(0, 0), grid.Samples(1, 0)}; }

// The grid with data over `samples` too. It may not be valid.
inline Grid Extend(Grid grid, const Rect& samples) {
  const Rect data = DataOf(grid).Union(samples);
  grid.first = {data.x.first, data.z.first};
  grid.size = {data.x.size(), data.z.size()};
  return grid;
}

// The level-0 samples under a region, with its edges, whether they hold data or not.
inline Rect SpanOf(const Grid& grid, const RegionId& id) {
  const int64_t cells = int64_t{grid.region_size} << id.level;
  return {{id.x * cells, id.x * cells + cells}, {id.z * cells, id.z * cells + cells}};
}

// The regions of a level that hold any of `samples`. One on an edge is in both.
inline Rect RegionsHolding(const Grid& grid, int level, const Rect& samples) {
  const int shift = std::countr_zero(static_cast<unsigned>(grid.region_size)) + level;
  const auto along = [&](int axis, const Range& range) {
    return grid.Regions(axis, level).Intersect({(range.first - 1) >> shift, range.last >> shift});
  };
  return samples.empty() ? Rect{} : Rect{along(0, samples.x), along(1, samples.z)};
}

inline RegionId RegionAt(int level, int64_t x, int64_t z) {
  return {level, static_cast<int32_t>(x), static_cast<int32_t>(z)};
}

}  // namespace vicinity
