#include "proto/area.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "proto/object.h"

namespace vicinity {

ItemKey AreaKey(std::string_view name) {
  ItemKey key = ObjectKey(name);
  key.kind = ItemKind::kArea;
  return key;
}

std::string AreaName(std::string_view name) { return "area \"" + std::string(name) + "\""; }

double Extent::Gap(const glm::dvec3& point) const {
  if (!box) return glm::length(point) - half.x;
  const glm::dvec3 beyond = glm::abs(point) - half;
  return glm::length(glm::max(beyond, 0.0)) + std::min(std::max({beyond.x, beyond.y, beyond.z}), 0.0);
}

double Extent::Reach() const { return box ? glm::length(half) : half.x; }

}  // namespace vicinity
