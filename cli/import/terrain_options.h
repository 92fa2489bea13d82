#pragma once

#include <glm/ext/vector_double2.hpp>
#include <optional>
#include <string>

#include "proto/grid.h"

namespace vicinity::cli {

// How a height is spread over an image's red, green and blue.
enum class HeightEncoding { kNone, kTerrarium, kTerrainRgb };

// The options of `import terrain`, checked. docs/cli.md describes them.
struct TerrainOptions {
  std::string file;
  std::optional<glm::dvec2> spacing;
  glm::dvec2 origin{0, 0};
  int region_size = kDefaultRegionSize;
  std::optional<glm::dvec2> height_range;
  std::optional<double> height_scale;
  HeightEncoding encoding = HeightEncoding::kNone;
  std::optional<double> nodata;
  bool keep_voids = false;  // --nodata none
  bool flip_rows = false;
  bool dry_run = false;
};

}  // namespace vicinity::cli
