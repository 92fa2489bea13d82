#include "proto/grid.h"

#include <bit>
#include <cmath>

#include "absl/strings/str_format.h"

namespace vicinity {
namespace {

// Leaves room in 32 bits for the regions of a viewer that stands outside the terrain.
constexpr int64_t kMaxRegionIndex = int64_t{1} << 29;

int RegionShift(const Grid& grid, int level) {
  return std::countr_zero(static_cast<unsigned>(grid.region_size)) + level;
}

}  // namespace

absl::Status Grid::Validate() const {
  if (region_size < kMinRegionSize || region_size > kMaxRegionSize ||
      !std::has_single_bit(static_cast<unsigned>(region_size))) {
    return absl::InvalidArgumentError(
        absl::StrFormat("The region size must be a power of two from 32 to 2048, not %d.", region_size));
  }
  if (size[0] < 2 || size[1] < 2) {
    return absl::InvalidArgumentError(
        absl::StrFormat("A terrain needs at least 2 x 2 samples, and this has %d x %d.", size[0], size[1]));
  }
  for (int axis = 0; axis < 2; ++axis) {
    if (!(spacing[axis] >= 1e-6 && spacing[axis] <= 1e9)) {
      return absl::InvalidArgumentError(
          absl::StrFormat("The spacing must be from 1e-6 to 1e9 metres, not %g.", spacing[axis]));
    }
    if (!std::isfinite(origin[axis])) {
      return absl::InvalidArgumentError(absl::StrFormat("The origin must be finite, not %g.", origin[axis]));
    }
    const int64_t limit = kMaxRegionIndex * region_size;
    if (first[axis] < -limit || first[axis] > limit || size[axis] > limit - first[axis]) {
      return absl::InvalidArgumentError(
          absl::StrFormat("The terrain reaches more than %d regions from its origin.", kMaxRegionIndex));
    }
  }
  return absl::OkStatus();
}

int Grid::LevelCount() const {
  // Regions -1 and 0 never get a common parent.
  const auto merged = [](const Range& regions) { return regions.size() == 1 || regions == Range{-1, 0}; };
  int level = 0;
  while (!merged(Regions(0, level)) || !merged(Regions(1, level))) ++level;
  return level + 1;
}

Range Grid::Samples(int axis, int level) const {
  const int64_t last = first[axis] + size[axis] - 1;
  return {first[axis] >> level, -(-last >> level)};
}

int64_t Grid::SamplePosition(int axis, int level, int64_t index) const {
  return std::clamp<int64_t>(index << level, first[axis], first[axis] + size[axis] - 1);
}

Range Grid::Regions(int axis, int level) const {
  const int shift = RegionShift(*this, level);
  return {first[axis] >> shift, (first[axis] + size[axis] - 2) >> shift};
}

double Grid::RegionMetres(int axis, int level) const {
  return spacing[axis] * static_cast<double>(int64_t{region_size} << level);
}

double Grid::RegionStart(int axis, int level, int64_t region) const {
  return origin[axis] + static_cast<double>(region) * RegionMetres(axis, level);
}

int64_t Grid::RegionAt(int axis, int level, double world) const {
  constexpr auto kLimit = static_cast<double>(2 * kMaxRegionIndex);
  const double region = std::floor((world - origin[axis]) / RegionMetres(axis, 0));
  return static_cast<int64_t>(std::clamp(region, -kLimit, kLimit)) >> level;
}

}  // namespace vicinity
