// Objects and the three policies by brute force, from the words of stream.proto.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "daemon/space/object_state.h"

namespace vicinity::test {

// From the corners of its box.
Box ModelBounds(const ObjectState& object);
double ModelGap(const Box& bounds, const glm::dvec3& point, bool flat);

// Whether a rule chooses the object when its lengths are multiplied by `scale`.
bool ModelChooses(const ObjectRule& rule, const glm::dvec3& position, double scale,
                  const ObjectState& object);

struct ModelViewer {
  // What its rules choose, if they chose `before` until now.
  std::set<ItemKey> Choose(const std::map<ItemKey, ObjectState>& objects,
                           const std::set<ItemKey>& before) const;

  glm::dvec3 position{0};
  double zoom = 1;
  std::vector<ObjectRule> rules;
  std::set<ItemKey> claims;
  std::set<ItemKey> chosen;
};

}  // namespace vicinity::test
