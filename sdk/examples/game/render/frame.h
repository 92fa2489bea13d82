// What the passes of one frame share.
#pragma once

#include <array>
#include <cstdint>
#include <glm/glm.hpp>

namespace game {

enum class Tint : int32_t { kOff, kLod, kSlot };

// Patterns on the ground repeat after this, so that their coordinates stay small.
inline constexpr double kWrapMetres = 4096;

// The block Frame of common.glsl, in std140.
struct FrameBlock {
  glm::mat4 view_projection;
  std::array<glm::mat4, 2> to_shadow;
  glm::vec3 eye;
  float seconds;
  glm::vec3 sun;
  float fog_distance;
  glm::vec3 ray_right;
  float fog_floor;
  glm::vec3 ray_up;
  float near_plane;
  glm::vec3 ray_forward;
  float depth_floor;  // What the depth buffer holds at infinity.
  Tint tint;
  int32_t shadow_count;
  glm::vec2 padding;
};

// What a frame drew.
struct Figures {
  uint64_t draw_calls = 0;
  uint64_t shadow_draw_calls = 0;  // Not among the others, and neither are their triangles.
  uint64_t instances = 0;          // Instances, objects and stand-ins.
  uint64_t triangles = 0;
  uint64_t terrain_triangles = 0;  // Among the others.
};

}  // namespace game
