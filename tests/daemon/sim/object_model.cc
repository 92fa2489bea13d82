#include "tests/daemon/sim/object_model.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace vicinity::test {

Box ModelBounds(const ObjectState& object) {
  const auto& [x, y, z, w] = object.pose.orientation;
  const glm::dvec3 axis(x, y, z);
  Box bounds;
  for (int corner = 0; corner < 8; ++corner) {
    glm::dvec3 point = object.body->half_extents;
    for (int i = 0; i < 3; ++i) point[i] *= (corner >> i & 1) != 0 ? 1 : -1;
    point += 2.0 * glm::cross(axis, glm::cross(axis, point) + double{w} * point);
    bounds.min = glm::min(bounds.min, object.pose.position + point - object.body->radius);
    bounds.max = glm::max(bounds.max, object.pose.position + point + object.body->radius);
  }
  return bounds;
}

double ModelGap(const Box& bounds, const glm::dvec3& point, bool flat) {
  return glm::length((glm::clamp(point, bounds.min, bounds.max) - point) * glm::dvec3(1, flat ? 0 : 1, 1));
}

bool ModelChooses(const ObjectRule& rule, const glm::dvec3& position, double scale,
                  const ObjectState& object) {
  bool tagged = rule.tags.empty();
  for (const std::string& tag : object.body->tags) {
    if (std::ranges::count(rule.without_tags, tag) > 0) return false;
    tagged = tagged || std::ranges::count(rule.tags, tag) > 0;
  }
  if (!tagged || rule.policy == ObjectPolicy::kAll) return tagged;
  const Box bounds = ModelBounds(object);
  if (rule.policy == ObjectPolicy::kSensor && !rule.half_extents)
    return ModelGap(bounds, position, rule.flat) <= rule.radius * scale;

  const bool by_chunk = rule.policy == ObjectPolicy::kChunk;
  const auto place = [&](double metres) { return by_chunk ? std::floor(metres / 64) : metres; };
  const glm::dvec3 reach =
      scale * (by_chunk ? glm::dvec3(rule.radius) : rule.half_extents.value_or(glm::dvec3(0)));
  for (int axis = 0; axis < 3; axis += rule.flat ? 2 : 1) {
    if (place(bounds.min[axis]) > place(position[axis] + reach[axis]) ||
        place(bounds.max[axis]) < place(position[axis] - reach[axis]))
      return false;
  }
  return true;
}

std::set<ItemKey> ModelViewer::Choose(const std::map<ItemKey, ObjectState>& objects,
                                      const std::set<ItemKey>& before) const {
  std::set<ItemKey> keys;
  for (const auto& [key, object] : objects) {
    for (const ObjectRule& rule : rules) {
      if (ModelChooses(rule, position, (before.contains(key) ? 1 + rule.hysteresis : 1) / zoom, object))
        keys.insert(key);
    }
  }
  return keys;
}

}  // namespace vicinity::test
