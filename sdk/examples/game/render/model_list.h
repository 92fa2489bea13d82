// Turns the culling library's draws into few large ones.
//
// OpenGL 3.3 cannot draw many ranges of instances in one call. So the visible instances of each mesh are
// gathered from all batches, with the objects and stand-ins that use it.
#pragma once

#include <glm/glm.hpp>
#include <span>
#include <vector>

#include "render/assets.h"
#include "world.h"

namespace game {

// The attributes of one instance in model.glsl.
struct Placement {
  glm::mat3 basis;
  glm::vec3 position;  // Relative to the eye.
  float lod;
  float slot;
};

struct ModelGroup {
  const Geometry* geometry;
  bool mirrored;
  std::vector<Placement> placements;
};

// The draws are relative to `origin`, and the result to `eye`. Objects that have half extents but no mesh are
// added as boxes.
std::vector<ModelGroup> GroupDraws(const World& world, const Assets& assets,
                                   std::span<const vic_cull_draw> draws, const glm::dvec3& origin,
                                   const glm::dvec3& eye);

}  // namespace game
