#pragma once

#include <glm/ext/vector_int2_sized.hpp>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/import/raster.h"
#include "cli/import/sheet.h"

namespace vicinity::cli {

struct Tile {
  RasterFile file;
  Rect window;  // With the north-west corner of the whole at (0, 0).
};

struct TileLayout {
  // From north to south and west to east, whatever order the files came in.
  std::vector<Tile> tiles;
  glm::i64vec2 size{0, 0};
  std::optional<Placement> placement;  // Of the whole.
};

// Several files must be georeferenced, unrotated, and on one grid of one coordinate system. A single one may
// be anything.
absl::StatusOr<TileLayout> LayOutTiles(std::vector<RasterFile> files);

// The rectangle that an unrotated raster covers, in map coordinates.
struct Footprint {
  double west = 0;
  double north = 0;
  double cell_x = 0;
  double cell_y = 0;
};

Footprint FootprintOf(const Placement& placement, glm::i64vec2 size);

}  // namespace vicinity::cli
