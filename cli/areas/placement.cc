#include "cli/areas/placement.h"

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>

namespace vicinity::cli {
namespace {

// Files hold float32s, and so do orientations.
constexpr double kNoise = 5e-7;

double Rounded(double number) { return std::round(number * 1e9) / 1e9 + 0.0; }

// Gram-Schmidt. An axis that the matrix flattens is made up.
glm::dmat3 Axes(const glm::dmat3& matrix) {
  glm::dmat3 axes(0);
  const auto take = [&](int axis, const glm::dvec3& direction, double least) {
    const glm::dvec3 rest = direction - axes * (direction * axes);
    const bool fits = glm::length(rest) > least * glm::length(direction);
    if (fits) axes[axis] = glm::normalize(rest);
    return fits;
  };
  for (int axis = 0; axis < 3; ++axis) take(axis, matrix[axis], 1e-9);
  for (int axis = 0; axis < 3; ++axis) {
    for (int i = 0; i < 3 && axes[axis] == glm::dvec3(0); ++i) take(axis, glm::dmat3(1)[(axis + i) % 3], 0.5);
  }
  if (glm::determinant(axes) > 0) return axes;
  int mirror = 0;
  for (int axis = 1; axis < 3; ++axis) {
    if (axes[axis][axis] < axes[mirror][mirror] - 1e-4) mirror = axis;
  }
  axes[mirror] = -axes[mirror];
  return axes;
}

}  // namespace

Placement Placement::Of(const glm::dmat4& transform) {
  const glm::dmat3 linear(transform);
  const glm::dmat3 axes = Axes(linear);
  Placement placement = {.basis = glm::transpose(axes) * linear};
  const glm::dquat turn = glm::normalize(glm::quat_cast(axes));
  for (int part = 0; part < 4; ++part) {
    const double number = glm::dvec4(turn.x, turn.y, turn.z, turn.w)[part];
    placement.pose.orientation[part] = static_cast<float>(Rounded(turn.w < 0 ? -number : number));
  }
  for (int column = 0; column < 3; ++column) {
    placement.pose.position[column] = Rounded(transform[3][column]);
    for (int row = 0; row < 3; ++row) {
      const double plain = row == column ? 1 : 0;
      double& number = placement.basis[column][row];
      if (std::abs(number - plain) <= kNoise * glm::length(linear[column])) number = plain;
    }
  }
  return placement;
}

glm::dmat4 Placement::Matrix() const {
  const auto& [x, y, z, w] = pose.orientation;
  glm::dmat4 matrix(glm::mat3_cast(glm::normalize(glm::dquat(w, x, y, z))) * basis);
  matrix[3] = glm::dvec4(pose.position, 1);
  return matrix;
}

glm::dmat3 Scaling(const glm::dvec3& scale) { return {scale.x, 0, 0, 0, scale.y, 0, 0, 0, scale.z}; }

bool IsFlat(const glm::dmat4& transform) {
  const glm::dmat3 linear(transform);
  return std::abs(glm::determinant(linear)) <=
         1e-9 * glm::length(linear[0]) * glm::length(linear[1]) * glm::length(linear[2]);
}

// Jacobi rotations turn pairs of columns until all are at right angles.
std::pair<glm::dmat4, glm::dmat4> SplitShear(const glm::dmat4& transform) {
  glm::dmat4 turn(1);
  for (int step = 0; step < 30; ++step) {
    const glm::dmat4 turned = transform * turn;
    const int a = step % 3;
    const int b = (step + 1) % 3;
    const double angle = std::atan2(2 * glm::dot(turned[a], turned[b]),
                                    glm::dot(turned[a], turned[a]) - glm::dot(turned[b], turned[b])) /
                         2;
    const glm::dvec4 first = turn[a];
    turn[a] = std::cos(angle) * first + std::sin(angle) * turn[b];
    turn[b] = std::cos(angle) * turn[b] - std::sin(angle) * first;
  }
  return {transform * turn, glm::transpose(turn)};
}

}  // namespace vicinity::cli
