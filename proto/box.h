#pragma once

#include <algorithm>
#include <cmath>
#include <glm/ext/vector_double3.hpp>
#include <limits>

namespace vicinity {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

inline bool IsFinite(const glm::dvec3& vector) {
  return std::isfinite(vector.x) && std::isfinite(vector.y) && std::isfinite(vector.z);
}

// An axis-aligned box in world metres. Empty by default.
struct Box {
  glm::dvec3 min{kInfinity};
  glm::dvec3 max{-kInfinity};

  static Box Everywhere() { return {glm::dvec3(-kInfinity), glm::dvec3(kInfinity)}; }

  Box Intersect(const Box& other) const {
    Box both;
    for (int axis = 0; axis < 3; ++axis) {
      both.min[axis] = std::max(min[axis], other.min[axis]);
      both.max[axis] = std::min(max[axis], other.max[axis]);
    }
    return both;
  }

  Box Union(const Box& other) const {
    Box either;
    for (int axis = 0; axis < 3; ++axis) {
      either.min[axis] = std::min(min[axis], other.min[axis]);
      either.max[axis] = std::max(max[axis], other.max[axis]);
    }
    return either;
  }

  // Between their nearest points. `other` must be finite or this must be.
  double SquareDistance(const Box& other) const {
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double gap = std::max(0.0, std::max(min[axis] - other.max[axis], other.min[axis] - max[axis]));
      sum += gap * gap;
    }
    return sum;
  }

  // Whether it holds everything within `radius` of `point`.
  bool Contains(const glm::dvec3& point, double radius) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (point[axis] - radius < min[axis] || point[axis] + radius > max[axis]) return false;
    }
    return true;
  }

  friend bool operator==(const Box&, const Box&) = default;
};

}  // namespace vicinity
