// What a game asks about resident terrain, as vicinity.h describes it. None of it allocates.
#pragma once

#include <cmath>
#include <glm/ext/vector_double3.hpp>

#include "proto/reach.h"
#include "sdk/src/region_table.h"

namespace vicinity::sdk {

vic_region DescribeRegion(const RegionTable& table, const Layout& layout, const RegionData& region,
                          const glm::dvec3& origin);

inline vic_ground NoGround(uint32_t state) {
  return {.size = sizeof(vic_ground), .state = state, .normal = {0, 1, 0}, .height = NAN};
}

// The layout must have heights, and the position must be finite. Leaves `local` alone.
vic_ground QueryGround(const RegionTable& table, const Layout& layout, const glm::dvec2& position);

// Whether every level-0 region of the terrain within `radius`, along each axis, is resident.
bool HasFinestGround(const RegionTable& table, const Grid& grid, const glm::dvec2& position, double radius);

// All but `changed`.
vic_region_map PlaceRegionMap(const RegionTable& table, const Layout& layout, const Reach& reach,
                              const glm::dvec3& position);
// `cells` holds map.levels * map.side * map.side.
void FillRegionMap(const RegionTable& table, const vic_region_map& map, uint32_t* cells);

}  // namespace vicinity::sdk
