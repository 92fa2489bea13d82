// Exactly what touches a sphere or a box around the viewer.
#include "daemon/interest/object_policy.h"

namespace vicinity {

Zone SensorZone(const ObjectRule& rule, const glm::dvec3& position, double scale) {
  if (!rule.half_extents) return {{position, position}, rule.radius * scale};
  return {{position - *rule.half_extents * scale, position + *rule.half_extents * scale}};
}

}  // namespace vicinity
