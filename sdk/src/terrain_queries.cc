#include "sdk/src/terrain_queries.h"

#include <array>
#include <cmath>
#include <glm/geometric.hpp>

#include "proto/cell_rise.h"

namespace vicinity::sdk {
namespace {

// In level-0 cells. A position this near to a sample is on it, so that rounding in `origin + i * spacing`
// cannot tip a query into the hole next door or off the edge.
constexpr double kSnap = 1e-6;

const float* HeightsOf(const RegionData& region) {
  const vic_layer* layer = region.layout->height_layer;
  return layer == nullptr ? nullptr : reinterpret_cast<const float*>(region.buffer + layer->offset);
}

// A position along one axis, within a cell of some level.
struct CellPoint {
  int64_t region;
  int64_t cell;  // Within the region.
  double fraction;
  double metres;  // The cell's width.
};

// A position on the edge between two regions is in both, and then `before` picks the lower.
CellPoint Locate(const Grid& grid, int axis, int level, double sample, bool before) {
  const Range samples = grid.Samples(axis, level);
  int64_t cell = std::min(static_cast<int64_t>(std::floor(sample)) >> level, samples.last - 1);
  if (before && cell > samples.first && sample == static_cast<double>(cell << level)) --cell;
  const auto low = static_cast<double>(grid.SamplePosition(axis, level, cell));
  const double width = static_cast<double>(grid.SamplePosition(axis, level, cell + 1)) - low;
  const int64_t within = cell & (grid.region_size - 1);
  return {(cell - within) / grid.region_size, within, (sample - low) / width, width * grid.spacing[axis]};
}

void Interpolate(const RegionData& region, const CellPoint& x, const CellPoint& z, vic_ground& ground) {
  const size_t pitch = region.layout->height_layer->row_pitch / sizeof(float);
  const float* upper = HeightsOf(region) + z.cell * pitch + x.cell;
  const float* lower = upper + pitch;
  ground.level = region.id.level;
  ground.height = CellHeight(upper[0], upper[1], lower[0], lower[1], x.fraction, z.fraction);
  ground.state = std::isnan(ground.height) ? VIC_GROUND_HOLE : VIC_GROUND_FOUND;

  const glm::dvec2 rise = CellRise(upper, lower, x.fraction, z.fraction);
  // On the rim of a hole there is ground but no triangle.
  if (std::isnan(rise[0] + rise[1])) return;
  const glm::dvec3 normal = glm::normalize(glm::dvec3(-rise[0] / x.metres, 1, -rise[1] / z.metres));
  for (int axis = 0; axis < 3; ++axis) ground.normal[axis] = static_cast<float>(normal[axis]);
}

}  // namespace

vic_region DescribeRegion(const RegionTable& table, const Layout& layout, const RegionData& region,
                          const glm::dvec3& origin) {
  const Grid& grid = layout.grid;
  const RegionId& id = region.id;
  const glm::dvec2 start(grid.RegionStart(0, id.level, id.x), grid.RegionStart(1, id.level, id.z));
  return {.size = sizeof(vic_region),
          .id = {id.level, id.x, id.z},
          .side = static_cast<uint32_t>(grid.side()),
          .covered = table.CoveredQuadrants(id),
          .revision = region.revision,
          .buffer = region.buffer,
          .heights = HeightsOf(region),
          .height_pitch = layout.height_layer == nullptr ? 0 : layout.height_layer->row_pitch / sizeof(float),
          .start_x = start[0],
          .start_z = start[1],
          .end_x = std::min(grid.RegionStart(0, id.level, id.x + 1), layout.info.max.x),
          .end_z = std::min(grid.RegionStart(1, id.level, id.z + 1), layout.info.max.z),
          .spacing_x = grid.RegionMetres(0, id.level) / grid.region_size,
          .spacing_z = grid.RegionMetres(1, id.level) / grid.region_size,
          .local = {static_cast<float>(start[0] - origin.x), static_cast<float>(-origin.y),
                    static_cast<float>(start[1] - origin.z)},
          .min_height = region.min_height,
          .max_height = region.max_height,
          .error = region.error};
}

vic_ground QueryGround(const RegionTable& table, const Layout& layout, const glm::dvec2& position) {
  const Grid& grid = layout.grid;
  vic_ground ground = NoGround(VIC_GROUND_NOT_LOADED);
  glm::dvec2 sample = (position - grid.origin) / grid.spacing;
  for (int axis = 0; axis < 2; ++axis) {
    if (const double nearest = std::round(sample[axis]); std::abs(sample[axis] - nearest) < kSnap)
      sample[axis] = nearest;
    const Range samples = grid.Samples(axis, 0);
    if (sample[axis] < static_cast<double>(samples.first) || sample[axis] > static_cast<double>(samples.last))
      return NoGround(VIC_GROUND_OUTSIDE);
  }
  for (int level = 0; level < static_cast<int>(layout.info.levels); ++level) {
    for (int choice = 0; choice < 4; ++choice) {
      const CellPoint x = Locate(grid, 0, level, sample[0], (choice & 1) != 0);
      const CellPoint z = Locate(grid, 1, level, sample[1], (choice & 2) != 0);
      if (((choice & 1) != 0 && x.fraction != 1) || ((choice & 2) != 0 && z.fraction != 1)) continue;
      const RegionData* region =
          table.Find({level, static_cast<int32_t>(x.region), static_cast<int32_t>(z.region)});
      if (region == nullptr) continue;
      Interpolate(*region, x, z, ground);
      return ground;
    }
  }
  return ground;
}

bool HasFinestGround(const RegionTable& table, const Grid& grid, const glm::dvec2& position, double radius) {
  const auto within = [&](int axis) {
    return grid.Regions(axis, 0).Intersect(
        {grid.RegionAt(axis, 0, position[axis] - radius), grid.RegionAt(axis, 0, position[axis] + radius)});
  };
  const Range columns = within(0);
  const Range rows = within(1);
  for (int64_t z = rows.first; z <= rows.last; ++z) {
    for (int64_t x = columns.first; x <= columns.last; ++x) {
      if (table.Find({0, static_cast<int32_t>(x), static_cast<int32_t>(z)}) == nullptr) return false;
    }
  }
  return true;
}

vic_region_map PlaceRegionMap(const RegionTable& table, const Layout& layout, const Reach& reach,
                              const glm::dvec3& position) {
  const Grid& grid = layout.grid;
  const int levels = LevelsInUse(grid, reach);
  // A window that is wider than the terrain is cut down, and then has to stay over it.
  const int64_t widest = std::max(grid.Regions(0, 0).size(), grid.Regions(1, 0).size());
  const int64_t window = RetainedWindow(reach, levels - 1).radius;
  const int64_t radius = std::clamp<int64_t>(window, 1, widest);
  vic_region_map map = {.size = sizeof(map),
                        .side = static_cast<uint32_t>(2 * radius + 1),
                        .levels = static_cast<uint32_t>(levels),
                        .revision = table.revision()};
  for (int level = 0; level < levels; ++level) {
    for (int axis = 0; axis < 2; ++axis) {
      int64_t centre = grid.RegionAt(axis, level, position[2 * axis]);
      if (const Range regions = grid.Regions(axis, level); window > radius || CoversWorld(grid, reach, level))
        centre = std::clamp(centre, regions.first, regions.last);
      (axis == 0 ? map.first_x : map.first_z)[level] = static_cast<int32_t>(centre - radius);
    }
  }
  return map;
}

void FillRegionMap(const RegionTable& table, const vic_region_map& map, uint32_t* cells) {
  const auto side = static_cast<int32_t>(map.side);
  for (int32_t level = 0; level < static_cast<int32_t>(map.levels); ++level) {
    for (int32_t z = 0; z < side; ++z) {
      for (int32_t x = 0; x < side; ++x) {
        const RegionData* region = table.Find({level, map.first_x[level] + x, map.first_z[level] + z});
        *cells++ = region == nullptr ? 0 : region->slot + 1;
      }
    }
  }
}

}  // namespace vicinity::sdk
