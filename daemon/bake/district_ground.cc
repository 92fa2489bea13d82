// Stands buildings and paving on the terrain.

#include <algorithm>
#include <glm/trigonometric.hpp>

#include "absl/container/inlined_vector.h"
#include "daemon/bake/district.h"

namespace vicinity {
namespace {

// Degrees.
constexpr double kDefaultBuildingSlope = 12;
constexpr double kStreetSlope = 25;

// Up to this size, samples are at most a metre apart: enough to find a one-sample hole at that spacing.
constexpr double kMaxStepsPerSide = 128;

// Calls `visit` with points all over the footprint and its edge, evenly spread, until it returns false.
template <typename Visit>
bool AllOver(const Oblong& footprint, const Visit& visit) {
  const glm::ivec2 steps(glm::clamp(glm::ceil(footprint.half * 2.0), 2.0, kMaxStepsPerSide));
  for (int j = 0; j <= steps[1]; ++j) {
    for (int i = 0; i <= steps[0]; ++i) {
      if (!visit(footprint.At(glm::dvec2(2 * i, 2 * j) / glm::dvec2(steps) - 1.0))) return false;
    }
  }
  return true;
}

bool NeedsGround(const v1::Placement& placement) {
  return !placement.has_height() || placement.has_slope() || placement.has_altitude();
}

struct Plane {
  double height = 0;  // At the footprint's centre.
  glm::dvec2 gradient{0};
};

// The least-squares plane of the ground under a tile, raised until none pokes through.
std::optional<Plane> BedOf(const Oblong& footprint, const v1::Placement& placement, Ground& ground) {
  absl::InlinedVector<glm::dvec3, 128> samples;
  const bool whole = AllOver(footprint, [&](const glm::dvec2& point) {
    const std::optional<Surface> surface = ground.At(point);
    if (!surface) return false;
    samples.emplace_back(point[0] - footprint.centre[0], surface->height, point[1] - footprint.centre[1]);
    return !placement.has_altitude() ||
           (surface->height >= placement.altitude().min() && surface->height <= placement.altitude().max());
  });
  if (!whole) return std::nullopt;
  Plane plane{.height = -kInfinity};
  // The samples are symmetric about both axes, so each is fitted alone.
  for (const glm::dvec2& axis : {footprint.axis, Across(footprint.axis)}) {
    double moment = 0;
    double spread = 0;
    for (const glm::dvec3& sample : samples) {
      const double distance = glm::dot(OnMap(sample), axis);
      moment += distance * (sample.y - samples[0].y);
      spread += distance * distance;
    }
    plane.gradient += axis * (moment / spread);
  }
  for (const glm::dvec3& sample : samples)
    plane.height = std::max(plane.height, sample.y - glm::dot(OnMap(sample), plane.gradient));
  return plane;
}

}  // namespace

bool SettleBuilding(const Site& site, const Piece& piece, Ground& ground, Instance& instance) {
  const v1::Placement& placement = site.placement();
  const double least_up = placement.has_slope() ? 0 : std::cos(glm::radians(kDefaultBuildingSlope));
  double lowest = placement.has_height() ? placement.height() : kInfinity;
  const auto bears = [&](const glm::dvec2& point) {
    const std::optional<Surface> surface = site.Footing(point, ground);
    if (!surface || surface->normal.y < least_up) return false;
    lowest = std::min(lowest, surface->height);
    return true;
  };
  if (NeedsGround(placement) && !AllOver(piece.footprint, bears)) return false;
  instance.position.y = lowest + placement.offset();
  instance.orientation = Orient(TurnOf(piece.footprint.axis), {0, 1, 0}, 0);
  return true;
}

bool SettleTile(const Site& site, const Piece& piece, Ground& ground, Instance& instance) {
  const v1::Placement& placement = site.placement();
  Plane plane{.height = placement.height()};
  if (NeedsGround(placement)) {
    const std::optional<Plane> bed = BedOf(piece.footprint, placement, ground);
    const double steepest = glm::radians(std::max(kStreetSlope, placement.slope().max()));
    if (!bed || std::atan(glm::length(bed->gradient)) > steepest) return false;
    if (!placement.has_height()) plane = *bed;
  }
  instance.position.y = plane.height +
                        glm::dot(OnMap(instance.position) - piece.footprint.centre, plane.gradient) +
                        piece.lift + placement.offset();
  instance.orientation = Orient(TurnOf(piece.footprint.axis),
                                glm::normalize(glm::dvec3(-plane.gradient[0], 1, -plane.gradient[1])), 1);
  return true;
}

}  // namespace vicinity
