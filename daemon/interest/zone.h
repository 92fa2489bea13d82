#pragma once

#include <algorithm>
#include <cmath>

#include "proto/box.h"

namespace vicinity {

// The points within `radius` of a box: a sphere, a box, or something between. Empty by default.
struct Zone {
  // Without a branch, which would be mispredicted for most objects near an edge. `bounds` is finite.
  bool Touches(const Box& bounds) const {
    const auto square_gap = [](double low, double other_low, double high, double other_high) {
      const double gap = std::max(low, other_low) - std::min(high, other_high);
      const double twice = gap + std::abs(gap);
      return twice * twice;
    };
    return square_gap(core.min.x, bounds.min.x, core.max.x, bounds.max.x) +
               square_gap(core.min.y, bounds.min.y, core.max.y, bounds.max.y) +
               square_gap(core.min.z, bounds.min.z, core.max.z, bounds.max.z) <=
           4 * radius * radius;
  }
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

  // No part of its edge is farther than this from that of `other`.
  double Shift(const Zone& other) const;
  // `bounds` touches all the zones that are shifted from this one by less, or none of them.
  double Clearance(const Box& bounds) const;
  // Holds all the zones that are shifted by up to `metres`. If that is negative, lies in all of them.
  Zone Grown(double metres) const;

  Box core;
  double radius = 0;

  friend bool operator==(const Zone&, const Zone&) = default;
};

}  // namespace vicinity
