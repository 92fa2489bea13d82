// A policy says where a viewer wants objects. ObjectInterest does the rest: tags, hysteresis, paging and
// ranks.
//
// To add one, write its function in a file in policies/, give it a value of ObjectPolicy, and list it here.
#pragma once

#include <algorithm>

#include "proto/box.h"
#include "proto/object.h"

namespace vicinity {

// The points within `radius` of a box: a sphere, a box, or something between. Empty by default.
struct Zone {
  bool Touches(const Box& bounds) const { return core.SquareDistance(bounds) <= radius * radius; }
  // Whether it touches everything that lies in `bounds`.
  bool Holds(const Box& bounds) const {
    return core.SquareDistance({bounds.max, bounds.min}) <= radius * radius;
  }
  Box Bounds() const { return {core.min - radius, core.max + radius}; }
  // From a point in its core to its edge, at least.
  double Room(const glm::dvec3& point) const {
    const glm::dvec3 below = point - core.min;
    const glm::dvec3 above = core.max - point;
    return radius + std::min({below.x, below.y, below.z, above.x, above.y, above.z});
  }

  Box core;
  double radius = 0;

  friend bool operator==(const Zone&, const Zone&) = default;
};

// Objects whose bounds touch the zone are chosen. `scale` multiplies the rule's lengths, and a larger one
// must give a zone that holds the smaller's. Objects are scanned only when the zone changes.
using ZoneFunction = Zone(const ObjectRule& rule, const glm::dvec3& position, double scale);

ZoneFunction SensorZone;
ZoneFunction ChunkZone;
ZoneFunction AllZone;

// In the order of ObjectPolicy.
inline constexpr std::array kZoneFunctions = {SensorZone, ChunkZone, AllZone};

}  // namespace vicinity
