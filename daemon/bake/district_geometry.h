// The plane shapes that districts are planned with.
#pragma once

#include <array>
#include <glm/geometric.hpp>
#include <span>
#include <vector>

#include "daemon/bake/map_rect.h"

namespace vicinity {

// +Z for +X.
inline glm::dvec2 Across(const glm::dvec2& along) { return {-along[1], along[0]}; }

// Where +X points after a turn of so many radians about +Y, and back.
inline glm::dvec2 AxisOf(double turn) { return {std::cos(turn), -std::sin(turn)}; }
inline double TurnOf(const glm::dvec2& axis) { return std::atan2(-axis[1], axis[0]); }

// Turned so that +X points along `axis`.
inline glm::dvec2 Turned(const glm::dvec2& vector, const glm::dvec2& axis) {
  return axis * vector[0] + Across(axis) * vector[1];
}

// A rectangle at any angle.
struct Oblong {
  glm::dvec2 centre{0};
  glm::dvec2 axis{1, 0};  // Of length 1.
  glm::dvec2 half{0};     // Along the axis and across it.

  // `share` runs from -1 to 1 each way.
  glm::dvec2 At(const glm::dvec2& share) const { return centre + Turned(half * share, axis); }
  std::array<glm::dvec2, 4> Corners() const { return {At({-1, -1}), At({1, -1}), At({1, 1}), At({-1, 1})}; }
  // How far it reaches from its centre in a direction of length 1.
  double Reach(const glm::dvec2& direction) const {
    return half[0] * std::abs(glm::dot(axis, direction)) +
           half[1] * std::abs(glm::dot(Across(axis), direction));
  }
  MapRect Bounds() const {
    const glm::dvec2 reach(Reach({1, 0}), Reach({0, 1}));
    return {centre - reach, centre + reach};
  }
  // By more than a millimetre.
  bool Overlaps(const Oblong& other) const;
};

// Quick to search if those that are added in a row lie near one another.
class OblongSet {
 public:
  void Add(const Oblong& oblong);
  bool Overlaps(const Oblong& oblong) const;

 private:
  static constexpr size_t kGroup = 12;

  std::vector<Oblong> oblongs_;
  std::vector<MapRect> groups_;  // The bounds of each kGroup.
};

// A line through points, measured in metres from the first.
class Polyline {
 public:
  // At least two, no two neighbours the same. They must outlive it.
  explicit Polyline(std::span<const glm::dvec2> points);

  double length() const { return distances_.back(); }
  // It goes straight on past its ends.
  glm::dvec2 At(double distance) const;
  // Of the chord between two distances.
  glm::dvec2 Direction(double from, double to) const { return glm::normalize(At(to) - At(from)); }
  // How far the line swings out from that chord, to the side that Across() gives. At least 0.
  double Bulge(double from, double to) const;

 private:
  std::span<const glm::dvec2> points_;
  std::vector<double> distances_;
};

bool Encloses(std::span<const glm::dvec2> outline, const glm::dvec2& point);

}  // namespace vicinity
