#pragma once

#include <glm/ext/vector_double2.hpp>
#include <glm/ext/vector_int2_sized.hpp>
#include <optional>
#include <string>

#include "cli/import/raster.h"

namespace vicinity::cli {

// How a raster's rows and columns run, if not from the north-west.
struct Orientation {
  bool south_first = false;
  bool east_first = false;
  bool rotated = false;
};

Orientation OrientationOf(const std::optional<Placement>& placement);

struct GroundScale {
  std::optional<glm::dvec2> spacing;  // Metres on the ground.
  double metres_per_map_unit = 1;
  // A doubt about `spacing`, which is moot if the user gives one.
  std::string spacing_warning;
};

// Where a map's units are not ground distances, the spacing is that at the centre of `size` samples.
GroundScale MeasureGround(const Placement& placement, glm::i64vec2 size);

// The same map, but with `transform` giving the centre of the terrain's sample (i, j), once a raster of
// `size` has been turned as an import turns it and starts at `first`. A local system counts as none.
Placement PlaceSamples(const Placement& placement, glm::i64vec2 size, glm::i64vec2 first, bool flip_rows);

// Coordinate systems, as in Placement. Their vertical parts are ignored.
std::string Wgs84();
bool AreSameSystem(const std::string& first, const std::string& second);
bool IsInDegrees(const std::string& system);
std::string SystemName(const std::string& system);

}  // namespace vicinity::cli
