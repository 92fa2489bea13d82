// Lays tiles along streets. An instance cannot be stretched, so they overlap like shingles.

#include <algorithm>

#include "absl/strings/str_format.h"
#include "daemon/bake/district.h"
#include "proto/population.h"

namespace vicinity {
namespace {

constexpr double kMaxAspect = 4;
// The least overlap, as a share of a tile: enough for the tilt on a slope of 14 degrees, and for the wedge
// that opens at the outside of a bend, which grows with the width.
constexpr double kSlopeOverlap = 0.03;
constexpr double kBendOverlap = 0.2;
// Metres between the ground and the first layer of tiles, and between layers.
constexpr double kLift = 0.015;

}  // namespace

absl::Status CheckStreetModel(const Site& site) {
  const glm::dvec2 size = FootprintOf(*site.street()).half * 2.0;
  const auto [shorter, longer] = std::minmax(size[0], size[1]);
  if (shorter > 1e-6 && longer <= kMaxAspect * shorter) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("The %s is refused: its street model \"%s\" is %g x %g m from above. Choose one that "
                      "is square, or at most %g "
                      "times as long as wide.",
                      PlacementName(site.placement()), site.placement().district().street_model(), size[0],
                      size[1], kMaxAspect));
}

double PavingScale(const Site& site) {
  const glm::dvec2 half = FootprintOf(*site.street()).half;
  return site.placement().district().street_width() / (2 * std::max(half[0], half[1]));
}

void PaveStreets(const Site& site, const Block& block, const Dice& dice, std::vector<Piece>& pieces) {
  const double scale = PavingScale(site);
  const glm::dvec2 half = FootprintOf(*site.street()).half * scale;
  // The model's Z runs along the street, unless that side is the longer: then tiles would stick out of
  // junctions.
  const bool sideways = half[1] > half[0] * 1.001;
  const double length = 2 * half[sideways ? 0 : 1];
  int64_t index = 0;
  for (const Street& street : block.streets) {
    const Dice street_dice = dice.With(index++);
    const Polyline line(street.line);
    const double overlap = street.line.size() > 2 ? kBendOverlap : kSlopeOverlap;
    const auto steps = static_cast<int>(std::ceil(line.length() / (length * (1 - overlap))));
    for (int step = street.paves_start ? 0 : 1; step < steps + (street.paves_end ? 1 : 0); ++step) {
      const double distance = line.length() * step / steps;
      const glm::dvec2 along = line.Direction(distance - length / 2, distance + length / 2);
      const int layer = step == 0 || step == steps ? 4 + street.course : 2 * street.course + step % 2;
      Dice tile_dice = street_dice.With(step);
      pieces.push_back({.id = Site::NewId(tile_dice),
                        .model = &*site.street(),
                        .scale = scale,
                        .footprint = {line.At(distance), sideways ? along : -Across(along), half},
                        .address = std::nullopt,
                        .lift = kLift * (1 + layer)});
    }
  }
}

}  // namespace vicinity
