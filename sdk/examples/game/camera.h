#pragma once

#include <algorithm>
#include <cmath>
#include <glm/glm.hpp>

#include "vicinity/vicinity.hpp"

namespace game {

inline glm::dvec3 ToGlm(const vicinity::Vec3& v) { return {v.x, v.y, v.z}; }
inline vicinity::Vec3 ToSdk(const glm::dvec3& v) { return {v.x, v.y, v.z}; }

// Only `position` is in world metres. All that is drawn is relative to it, so floats suffice anywhere.
struct Camera {
  static constexpr float kNear = 0.2F;
  static constexpr float kHalfHeight = 0.52056705F;  // The tangent of half of 55 degrees.

  glm::dvec3 position{0};
  double yaw = 0;  // Radians to the right of -Z.
  double pitch = 0;

  glm::dvec3 forward() const {
    return {std::sin(yaw) * std::cos(pitch), std::sin(pitch), -std::cos(yaw) * std::cos(pitch)};
  }
  glm::dvec3 right() const { return {std::cos(yaw), 0, std::sin(yaw)}; }
  glm::dvec3 up() const { return glm::cross(right(), forward()); }

  void Turn(double to_right, double upward) {
    yaw += to_right;
    pitch = std::clamp(pitch + upward, -glm::radians(90.0), glm::radians(90.0));
  }
  void LookAt(const glm::dvec3& target) {
    const glm::dvec3 to = target - position;
    const double level = std::hypot(to.x, to.z);
    if (level > 0) yaw = std::atan2(to.x, -to.z);
    pitch = std::atan2(to.y, level);
  }

  // Depth runs from 1 at the near plane to 0 at infinity, where floats are densest.
  glm::mat4 ViewProjection(float aspect) const {
    const glm::mat3 view = glm::transpose(glm::mat3(glm::dmat3(right(), up(), -forward())));
    glm::mat4 projection(0);
    projection[0][0] = 1 / (kHalfHeight * aspect);
    projection[1][1] = 1 / kHalfHeight;
    projection[2][3] = -1;
    projection[3][2] = kNear;
    return projection * glm::mat4(view);
  }
};

}  // namespace game
