// Boxes, rays, triangles and shapes, in doubles.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/vec3.hpp>
#include <limits>
#include <optional>

#include "vicinity/vicinity.h"

namespace vicinity::culling {

using Vector = glm::dvec3;
using Matrix = glm::dmat3;
using Triangle = std::array<Vector, 3>;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

inline Vector ToVector(const vic_vec3& v) { return {v.x, v.y, v.z}; }
inline Vector ToVector(const float* v) { return {v[0], v[1], v[2]}; }
inline void Store(const Vector& v, float* to) {
  for (int axis = 0; axis < 3; ++axis) to[axis] = static_cast<float>(v[axis]);
}
// Finite, and small enough that sums and squares of it are too.
inline bool IsSane(const Vector& v) { return std::abs(v.x) + std::abs(v.y) + std::abs(v.z) < 1e18; }
inline bool IsSane(const Matrix& m) { return IsSane(m[0]) && IsSane(m[1]) && IsSane(m[2]); }

template <typename T = double>
glm::mat<3, 3, T> Rotation(const vic_quat& q) {
  const T x = q.x, y = q.y, z = q.z, w = q.w;
  const T norm = x * x + y * y + z * z + w * w;
  const T s = norm == 0 ? 0 : 2 / norm;
  return {1 - s * (y * y + z * z), s * (x * y + w * z),     s * (x * z - w * y),
          s * (x * y - w * z),     1 - s * (x * x + z * z), s * (y * z + w * x),
          s * (x * z + w * y),     s * (y * z - w * x),     1 - s * (x * x + y * y)};
}

// The half extents of the axis-aligned box around a transformed one.
template <typename T>
glm::vec<3, T> TurnedExtents(const glm::mat<3, 3, T>& m, const glm::vec<3, T>& half) {
  const auto row = [&](int i) {
    return std::abs(m[0][i]) * half.x + std::abs(m[1][i]) * half.y + std::abs(m[2][i]) * half.z;
  };
  return {row(0), row(1), row(2)};
}

// Closed. It starts empty.
struct Box {
  Vector min{kInfinity};
  Vector max{-kInfinity};

  static Box Around(const Vector& centre, const Vector& half) { return {centre - half, centre + half}; }

  bool empty() const { return !(min.x <= max.x && min.y <= max.y && min.z <= max.z); }
  Vector centre() const { return (min + max) * 0.5; }
  Vector half() const { return (max - min) * 0.5; }
  Box Moved(const Vector& by) const { return {min + by, max + by}; }
  Box Grown(double by) const { return {min - by, max + by}; }
  Box Joined(const Box& other) const { return {glm::min(min, other.min), glm::max(max, other.max)}; }
  Box Transformed(const Matrix& m) const { return Around(m * centre(), TurnedExtents(m, half())); }
  bool Touches(const Box& other) const {
    return !Box{glm::max(min, other.min), glm::min(max, other.max)}.empty();
  }
  bool Contains(const Box& other) const { return Joined(other) == *this; }
  friend bool operator==(const Box&, const Box&) = default;
};

// Distances along it count in lengths of `direction`.
struct Ray {
  Ray(const Vector& start, const Vector& along) : from(start), direction(along) {
    // A finite inverse keeps 0 * infinity out of the slab test, in floats too.
    for (int axis = 0; axis < 3; ++axis)
      inverse[axis] = std::abs(along[axis]) < 1e-30 ? 1e30 : 1 / along[axis];
  }

  Vector At(double distance) const { return from + direction * distance; }
  // Where it enters and leaves a box, within 0 and `limit`. It misses if the first is greater.
  std::array<double, 2> Clip(const Box& box, double limit) const {
    const Vector a = (box.min - from) * inverse;
    const Vector b = (box.max - from) * inverse;
    return {std::max(std::max(std::min(a.x, b.x), std::min(a.y, b.y)), std::max(std::min(a.z, b.z), 0.0)),
            std::min(std::min(std::max(a.x, b.x), std::max(a.y, b.y)), std::min(std::max(a.z, b.z), limit))};
  }
  // From either side. Edges are a little wide, so that no ray slips between two triangles.
  std::optional<double> Hit(const Triangle& triangle, double limit) const;

  Vector from;
  Vector direction;
  Vector inverse{};
};

// Both are of unit length, and point against `direction`.
Vector FacingNormal(const Triangle& triangle, const Vector& direction);
Vector EntryNormal(const Box& box, const Ray& ray);

// A solid sphere or box whose centre is at zero.
class Shape {
 public:
  explicit Shape(double radius) : half_(radius), sphere_(true) {}
  Shape(const Vector& half, const Matrix& axes) : half_(half), axes_(axes) {}

  Box bounds() const { return Box::Around(Vector(0), TurnedExtents(axes_, half_)); }
  bool Touches(const Box& box) const;
  bool Touches(const Triangle& triangle) const;

 private:
  // How far the box reaches along an axis, in lengths of the axis squared.
  double Reach(const Vector& axis) const { return glm::dot(glm::abs(axis * axes_), half_); }

  Vector half_;
  Matrix axes_{1.0};
  bool sphere_ = false;
};

}  // namespace vicinity::culling
