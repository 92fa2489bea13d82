#pragma once

#include <cmath>
#include <glm/common.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "proto/box.h"

namespace vicinity {

// A point on the map is (x, z).
inline glm::dvec2 OnMap(const glm::dvec3& position) { return {position.x, position.z}; }

// World metres, from `min` up to but not including `max`. Empty by default.
struct MapRect {
  glm::dvec2 min{kInfinity};
  glm::dvec2 max{-kInfinity};

  static MapRect Everywhere() { return {glm::dvec2(-kInfinity), glm::dvec2(kInfinity)}; }
  static MapRect Around(const glm::dvec2& point, double reach) { return {point - reach, point + reach}; }

  bool empty() const { return !(min[0] < max[0] && min[1] < max[1]); }
  glm::dvec2 size() const { return max - min; }
  glm::dvec2 centre() const { return (min + max) / 2.0; }
  bool Contains(const glm::dvec2& point) const {
    return point[0] >= min[0] && point[0] < max[0] && point[1] >= min[1] && point[1] < max[1];
  }
  bool Overlaps(const MapRect& other) const { return !Intersect(other).empty(); }
  MapRect Intersect(const MapRect& other) const {
    return {glm::max(min, other.min), glm::min(max, other.max)};
  }
  MapRect Union(const MapRect& other) const { return {glm::min(min, other.min), glm::max(max, other.max)}; }
  MapRect Grown(double by) const { return {min - by, max + by}; }
  // 0 inside.
  double DistanceTo(const glm::dvec2& point) const {
    const glm::dvec2 gap = glm::max(glm::max(min - point, point - max), 0.0);
    return std::sqrt(gap[0] * gap[0] + gap[1] * gap[1]);
  }
};

}  // namespace vicinity
