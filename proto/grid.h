#pragma once

#include <algorithm>
#include <cstdint>
#include <glm/ext/vector_double2.hpp>
#include <glm/ext/vector_int2_sized.hpp>

#include "absl/status/status.h"
#include "proto/item_key.h"

namespace vicinity {

inline constexpr int kMinRegionSize = 32;
inline constexpr int kMaxRegionSize = 2048;
inline constexpr int kDefaultRegionSize = 256;
inline constexpr int kMaxLevels = 32;

// Whole numbers from `first` to `last`, both included.
struct Range {
  int64_t first = 0;
  int64_t last = -1;

  bool empty() const { return last < first; }
  int64_t size() const { return empty() ? 0 : last - first + 1; }
  bool Contains(int64_t value) const { return first <= value && value <= last; }
  Range Intersect(const Range& other) const {
    return {std::max(first, other.first), std::min(last, other.last)};
  }
  friend bool operator==(const Range&, const Range&) = default;
};

// Where a terrain's samples and regions stand: see Grid in world.proto. In every pair and `axis` argument, 0
// is X and 1 is Z. The methods need a grid that has passed Validate().
struct Grid {
  int region_size = kDefaultRegionSize;
  glm::dvec2 origin{0, 0};
  glm::dvec2 spacing{1, 1};
  glm::i64vec2 first{0, 0};  // The index of the first sample of the data.
  glm::i64vec2 size{0, 0};   // Samples from there on.

  absl::Status Validate() const;

  // Samples along a region's side.
  int side() const { return region_size + 1; }
  int LevelCount() const;

  // The samples of a level that hold data, counted in that level's steps.
  Range Samples(int axis, int level) const;
  // The level-0 sample on which sample `index` of a level stands.
  int64_t SamplePosition(int axis, int level, int64_t index) const;

  // The regions of a level that touch the data.
  Range Regions(int axis, int level) const;
  bool Contains(const RegionId& id) const {
    return Regions(0, id.level).Contains(id.x) && Regions(1, id.level).Contains(id.z);
  }

  double RegionMetres(int axis, int level) const;
  // The world coordinate of a region's low edge.
  double RegionStart(int axis, int level, int64_t region) const;
  // The region that holds a world coordinate. One absurdly far out counts as just beyond every terrain.
  int64_t RegionAt(int axis, int level, double world) const;

  friend bool operator==(const Grid&, const Grid&) = default;
};

// A layer of a region is stored and sent as strips of this many rows. The last strip takes the closing row
// too.
inline constexpr int kStripRows = 64;

inline int StripCount(int region_size) { return std::max(1, region_size / kStripRows); }

inline Range StripRows(int region_size, int strip) {
  const int first = strip * kStripRows;
  return {first, strip + 1 == StripCount(region_size) ? region_size : first + kStripRows - 1};
}

// The height of a cell at (u, v), each from 0 to 1 along X and Z. A cell is two triangles that share the
// diagonal from (0, 0) to (1, 1). The result is NaN if a corner that has any weight there is a hole.
inline double CellHeight(float h00, float h10, float h01, float h11, double u, double v) {
  const auto part = [](float height, double weight) { return weight > 0 ? height * weight : 0.0; };
  const double high = std::max(u, v);
  const double low = std::min(u, v);
  return part(h00, 1 - high) + part(u >= v ? h10 : h01, high - low) + part(h11, low);
}

}  // namespace vicinity
