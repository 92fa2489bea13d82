// The steps behind MakeDistrict(). Each block is planned whole, in its layout's space, with no regard to the
// plot or the ground. Those only strike pieces out afterwards, so a change to either moves nothing else.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "daemon/bake/district_geometry.h"
#include "daemon/bake/layouts/layout.h"
#include "daemon/bake/placer.h"

namespace vicinity {

// Of a model at scale 1, in its own space.
inline Oblong FootprintOf(const Site::Model& model) {
  if (!IsFinite(model.bounds.min) || !IsFinite(model.bounds.max)) return {};
  return {.centre = OnMap(model.bounds.min + model.bounds.max) / 2.0,
          .half = OnMap(model.bounds.max - model.bounds.min) / 2.0};
}

// A building or a tile of paving, as planned.
struct Piece {
  uint64_t id = 0;
  const Site::Model* model = nullptr;
  double scale = 1;
  Oblong footprint;  // Its axis is the model's +X.
  // Only a building has one: the middle of the street before it.
  std::optional<glm::dvec2> address;
  double lift = 0;  // Metres.
};

// InvalidArgument if a model of the mix, at the largest scale, is too large for a block however it is turned.
absl::Status CheckBuildingsFit(const Site& site);
// Appends the block's buildings. `dice` are the block's own.
void BuildOnLots(const Site& site, const Block& block, const Dice& dice, std::vector<Piece>& pieces);

// These are for a site with a street model.
// InvalidArgument if that is too far from square to pave with.
absl::Status CheckStreetModel(const Site& site);
double PavingScale(const Site& site);
// Appends the tiles of the block's streets. Those that overlap differ in their lift.
void PaveStreets(const Site& site, const Block& block, const Dice& dice, std::vector<Piece>& pieces);

// Stand a piece, which is in world space, on the ground: they set the Y and the orientation of `instance`,
// from its X and Z. False if the ground or the placement's limits keep it out.
bool SettleBuilding(const Site& site, const Piece& piece, Ground& ground, Instance& instance);
bool SettleTile(const Site& site, const Piece& piece, Ground& ground, Instance& instance);

}  // namespace vicinity
