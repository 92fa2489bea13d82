#include "proto/reach.h"

#include <cmath>
#include <numbers>
#include <tuple>

#include "absl/strings/str_format.h"

namespace vicinity {
namespace {

uint64_t LevelSize(const Grid& grid, int level) {
  const auto regions = static_cast<uint64_t>(grid.Regions(0, level).size() * grid.Regions(1, level).size());
  return std::min(regions, uint64_t{1} << 40);
}

// The most regions of the terrain that fall inside the window, wherever it stands.
uint64_t WindowSize(const Grid& grid, int level, const Window& window) {
  const int64_t columns = grid.Regions(0, level).size();
  const int64_t rows = std::min(grid.Regions(1, level).size(), 2 * window.radius + 1);
  uint64_t count = 0;
  for (int64_t row = 0; row < rows; ++row) count += std::min(columns, window.Row((row + 1) / 2).size());
  return count;
}

}  // namespace

absl::Status Reach::Validate() const {
  if (distance > kMaxDistance) {
    const double side = 2.0 * distance + 1;
    return absl::InvalidArgumentError(absl::StrFormat(
        "Distance %d asks for %.3g regions, which no memory could hold. The limit is %d; coarser levels see "
        "further at less cost.",
        distance, side * side, kMaxDistance));
  }
  if (hysteresis > kMaxHysteresis) {
    return absl::InvalidArgumentError(
        absl::StrFormat("The hysteresis is at most %d regions, not %d.", kMaxHysteresis, hysteresis));
  }
  if (!std::isfinite(required_radius) || required_radius < 0) {
    return absl::InvalidArgumentError(
        absl::StrFormat("The required radius must be finite and not negative, not %g.", required_radius));
  }
  if (!std::isfinite(lookahead_seconds) || lookahead_seconds < 0) {
    return absl::InvalidArgumentError(
        absl::StrFormat("The lookahead must be finite and not negative, not %g.", lookahead_seconds));
  }
  for (const auto& [name, value, most] :
       {std::tuple("lod_scale", lod_scale, 8.0), std::tuple("lod_interval", lod_interval, 1000.0),
        std::tuple("lod_hysteresis", lod_hysteresis, 1.0)}) {
    if (!(value >= 0 && value <= most))
      return absl::InvalidArgumentError(
          absl::StrFormat("%s must be from 0 to %g, not %g.", name, most, value));
  }
  return absl::OkStatus();
}

absl::Status Reach::ValidateFor(const Grid& grid) const {
  const uint64_t slots = RequiredSlots(grid, {this, 1});
  if (slots <= kMaxRegionSlots) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrFormat(
      "Distance %d needs %d region slots on this terrain and the limit is %d. Lower distance to %d.",
      distance, slots, kMaxRegionSlots, MaxDistance(grid, *this, kMaxRegionSlots)));
}

Range Window::Row(int64_t dz) const {
  if (std::abs(dz) > radius) return {};
  const int64_t half =
      circle ? static_cast<int64_t>(std::sqrt(static_cast<double>(radius * radius - dz * dz))) : radius;
  return {-half, half};
}

Window WantedWindow(const Reach& reach, int level) {
  if (level == 0) return {reach.distance, reach.circle};
  // A parent's offset is half its child's, rounded outward. A small circle would leave its corners out.
  const int64_t radius = std::max({reach.distance, reach.hysteresis, 1U});
  return {radius, reach.circle && radius >= reach.hysteresis + 2};
}

Window RetainedWindow(const Reach& reach, int level) {
  Window window = WantedWindow(reach, level);
  window.radius += reach.hysteresis;
  return window;
}

int LevelsInUse(const Grid& grid, const Reach& reach) {
  const auto all = static_cast<uint32_t>(grid.LevelCount());
  return static_cast<int>(reach.levels == 0 ? all : std::min(all, reach.levels));
}

bool CoversWorld(const Grid& grid, const Reach& reach, int level) {
  return reach.levels == 0 && level == grid.LevelCount() - 1;
}

double RequiredRadius(const Grid& grid, const Reach& reach) {
  const double regions = reach.circle ? std::floor(reach.distance / std::numbers::sqrt2) : reach.distance;
  // The outermost wanted regions must not be required the moment a border is crossed: in a full pool they
  // take the place of the ring behind only once the viewer is well past it.
  const double metres = std::min(grid.RegionMetres(0, 0), grid.RegionMetres(1, 0));
  return std::min(reach.required_radius, std::max(0.0, regions - 0.25) * metres);
}

uint64_t RequiredSlots(const Grid& grid, std::span<const Reach> viewers) {
  uint64_t slots = 0;
  for (int level = 0, levels = grid.LevelCount(); level < levels; ++level) {
    const uint64_t whole = LevelSize(grid, level);
    uint64_t sum = 0;
    for (const Reach& reach : viewers) {
      if (level >= LevelsInUse(grid, reach)) continue;
      sum += CoversWorld(grid, reach, level) ? whole : WindowSize(grid, level, RetainedWindow(reach, level));
    }
    slots += std::min(sum, whole);
  }
  return slots;
}

uint64_t WholeWorldSlots(const Grid& grid) {
  uint64_t slots = 0;
  for (int level = 0, levels = grid.LevelCount(); level < levels; ++level) slots += LevelSize(grid, level);
  return slots;
}

int32_t MaxDistance(const Grid& grid, Reach reach, uint64_t slots) {
  int32_t fits = -1;
  int32_t too_far = kMaxDistance + 1;
  while (too_far - fits > 1) {
    const int32_t middle = (fits + too_far) / 2;
    reach.distance = middle;
    (RequiredSlots(grid, {&reach, 1}) <= slots ? fits : too_far) = middle;
  }
  return fits;
}

}  // namespace vicinity
