#pragma once

#include <glm/common.hpp>
#include <glm/mat2x2.hpp>
#include <glm/matrix.hpp>
#include <optional>
#include <string>

#include "proto/grid.h"

namespace vicinity::cli {

// A rectangle on a map, with its edges.
struct Bounds {
  glm::dvec2 min{0};
  glm::dvec2 max{0};

  void Include(const glm::dvec2& point) { *this = {glm::min(min, point), glm::max(max, point)}; }
  bool Touches(const Bounds& other) const {
    return min.x <= other.max.x && other.min.x <= max.x && min.y <= other.max.y && other.min.y <= max.y;
  }
};

// Where the terrain lies that plots are laid on: in the world as (x, z), and perhaps on a map of the Earth.
struct Site {
  // As in Georeference. `steps` can be inverted.
  struct Map {
    std::string crs;
    glm::dvec2 start{0};
    glm::dmat2 steps{1};
  };

  // From the first sample to the last.
  Bounds bounds() const {
    return {grid.origin + glm::dvec2(grid.first) * grid.spacing,
            grid.origin + glm::dvec2(grid.first + grid.size - int64_t{1}) * grid.spacing};
  }
  glm::dvec2 ToMap(const Map& on, const glm::dvec2& world) const {
    return on.start + on.steps * ((world - grid.origin) / grid.spacing);
  }
  glm::dvec2 ToWorld(const Map& from, const glm::dvec2& point) const {
    return grid.origin + glm::inverse(from.steps) * (point - from.start) * grid.spacing;
  }

  Grid grid;
  std::optional<Map> map;
};

}  // namespace vicinity::cli
