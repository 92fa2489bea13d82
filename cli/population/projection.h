// From the coordinates that polygons are written in to the world's. docs/recipes.md has the rules.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/population/figure.h"

namespace vicinity::cli {

// What Shapes::crs may be, besides the name of a coordinate system.
inline constexpr char kWorldCrs[] = "world";
inline constexpr char kTerrainCrs[] = "terrain";

// Without a `crs`, the coordinates and the site tell what is meant. What must be reprojected is cut off a
// quarter of the terrain's size beyond its edges, as far-off places have no sound position on its map.
absl::StatusOr<Figure> LayInWorld(const Shapes& shapes, const std::optional<Site>& site,
                                  std::vector<std::string>& warnings);

}  // namespace vicinity::cli
