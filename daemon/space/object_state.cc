#include "daemon/space/object_state.h"

#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>

namespace vicinity {

int ObjectBody::Level() const {
  return area ? kAreaLevel : ChunkLevelFor(radius + glm::length(half_extents));
}

Box ObjectBody::BoundsAt(const Pose& pose) const {
  glm::dvec3 reach(radius);
  if (half_extents != glm::dvec3(0)) {
    const auto& [x, y, z, w] = pose.orientation;
    const glm::dmat3 axes = glm::mat3_cast(glm::dquat(w, x, y, z));
    for (int axis = 0; axis < 3; ++axis) reach += glm::abs(axes[axis]) * half_extents[axis];
  }
  return {pose.position - reach, pose.position + reach};
}

}  // namespace vicinity
