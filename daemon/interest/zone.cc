#include "daemon/interest/zone.h"

namespace vicinity {

double Zone::Shift(const Zone& other) const {
  const auto apart = [](double a, double b) { return a == b ? 0 : std::abs(a - b); };
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double most =
        std::max(apart(core.min[axis], other.core.min[axis]), apart(core.max[axis], other.core.max[axis]));
    sum += most * most;
  }
  return std::sqrt(sum) + apart(radius, other.radius);
}

double Zone::Clearance(const Box& bounds) const {
  if (const double square = core.SquareDistance(bounds); square > 0)
    return std::abs(std::sqrt(square) - radius);
  const glm::dvec3 below = bounds.max - core.min;
  const glm::dvec3 above = core.max - bounds.min;
  return radius + std::min({below.x, below.y, below.z, above.x, above.y, above.z});
}

Zone Zone::Grown(double metres) const {
  const double grown = radius + metres;
  return grown >= 0 ? Zone{core, grown} : Zone{{core.min - grown, core.max + grown}};
}

}  // namespace vicinity
