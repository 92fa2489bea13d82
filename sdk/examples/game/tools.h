// What the player does to the middle of the view.
#pragma once

#include <glm/vec3.hpp>
#include <optional>

#include "camera.h"
#include "world.h"

namespace game {

// The first point of ground or of a mesh that the camera looks at.
std::optional<glm::dvec3> PointInView(const World& world, const Camera& camera);

// Both submit an edit and return true, or report why not. The change comes back in a later poll.
bool Dig(World& world, const Camera& camera);
bool Fell(World& world, const Camera& camera);

}  // namespace game
