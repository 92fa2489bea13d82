#include "daemon/bake/district_geometry.h"

#include <algorithm>

namespace vicinity {

bool Oblong::Overlaps(const Oblong& other) const {
  const auto parts = [&](const glm::dvec2& direction) {
    return std::abs(glm::dot(other.centre - centre, direction)) >=
           Reach(direction) + other.Reach(direction) - 1e-3;
  };
  return !(parts(axis) || parts(Across(axis)) || parts(other.axis) || parts(Across(other.axis)));
}

void OblongSet::Add(const Oblong& oblong) {
  if (oblongs_.size() % kGroup == 0) groups_.emplace_back();
  groups_.back() = groups_.back().Union(oblong.Bounds());
  oblongs_.push_back(oblong);
}

bool OblongSet::Overlaps(const Oblong& oblong) const {
  const MapRect bounds = oblong.Bounds();
  for (size_t group = 0; group < groups_.size(); ++group) {
    if (!groups_[group].Overlaps(bounds)) continue;
    for (size_t i = group * kGroup; i < std::min((group + 1) * kGroup, oblongs_.size()); ++i) {
      if (oblongs_[i].Overlaps(oblong)) return true;
    }
  }
  return false;
}

Polyline::Polyline(std::span<const glm::dvec2> points) : points_(points), distances_(points.size()) {
  for (size_t i = 1; i < points.size(); ++i)
    distances_[i] = distances_[i - 1] + glm::distance(points[i - 1], points[i]);
}

glm::dvec2 Polyline::At(double distance) const {
  const auto next =
      std::upper_bound(distances_.begin() + 1, distances_.end() - 1, distance) - distances_.begin();
  const double share = (distance - distances_[next - 1]) / (distances_[next] - distances_[next - 1]);
  return points_[next - 1] + (points_[next] - points_[next - 1]) * share;
}

double Polyline::Bulge(double from, double to) const {
  const glm::dvec2 start = At(from);
  const glm::dvec2 side = Across(Direction(from, to));
  double bulge = 0;
  for (size_t i = 0; i < points_.size(); ++i) {
    if (distances_[i] > from && distances_[i] < to)
      bulge = std::max(bulge, glm::dot(points_[i] - start, side));
  }
  return bulge;
}

bool Encloses(std::span<const glm::dvec2> outline, const glm::dvec2& point) {
  bool inside = false;
  glm::dvec2 from = outline.back();
  for (const glm::dvec2& to : outline) {
    if ((from[1] > point[1]) != (to[1] > point[1]))
      inside ^= (glm::dot(Across(to - from), point - from) > 0) == (to[1] > from[1]);
    from = to;
  }
  return inside;
}

}  // namespace vicinity
