#pragma once

#include <glm/vec2.hpp>

namespace vicinity {

// How much the triangle that CellHeight() uses at (u, v) rises across the cell, along X and Z. `upper` and
// `lower` point at the cell's two samples in each of its rows. NaN if a corner of that triangle is a hole.
inline glm::dvec2 CellRise(const float* upper, const float* lower, double u, double v) {
  if (u >= v) return {double{upper[1]} - upper[0], double{lower[1]} - upper[1]};
  return {double{lower[1]} - lower[0], double{lower[0]} - upper[0]};
}

}  // namespace vicinity
