#include "daemon/bake/lod_plan.h"

#include <algorithm>
#include <cmath>

#include "proto/object.h"

namespace vicinity {
namespace {

// The least keeps indices within 32 bits, and the most keeps float positions within a millimetre.
constexpr double kLeastSide = 8;
constexpr double kMostSide = 16384;
// Squares across an LOD's distance: by default, and at most.
constexpr double kUsualSquares = 4;
constexpr double kMostSquares = 16;
constexpr double kUsualCount = 64;
// What a game can upload in a frame.
constexpr double kUsualBytes = 4 << 20;

double SideOfAtLeast(double metres) {
  double side = kLeastSide;
  while (side < metres && side < kMostSide) side *= 2;
  return side;
}

double SideOf(const LodNeeds& lod, double density) {
  const auto holding = [&](double count) { return density > 0 ? std::sqrt(count / density) : 0; };
  double usual =
      SideOfAtLeast(std::max(lod.min_extent > 0 ? 0 : lod.distance / kUsualSquares,
                             lod.min_count > 0 ? 0 : std::min(holding(kUsualCount), lod.distance)));
  while (usual * usual * density * lod.instance_bytes > kUsualBytes) usual /= 2;
  return SideOfAtLeast(
      std::max({usual, lod.min_extent, holding(lod.min_count), lod.distance / kMostSquares}));
}

}  // namespace

std::vector<LodTier> PlanTiers(std::span<const LodNeeds> lods, double density) {
  std::vector<LodTier> tiers;
  for (uint32_t lod = 0; lod < lods.size(); ++lod) {
    const double side = SideOf(lods[lod], density);
    // Sizes in between keep the coarser LOD, so that only what is near gets the finer.
    do {
      const double finer = tiers.empty() ? side : tiers.back().side;
      tiers.push_back({finer < side ? 2 * finer : finer, lod, lod == 0 ? 0 : lods[lod - 1].distance});
    } while (tiers.back().side < side);
  }
  std::ranges::reverse(tiers);
  return tiers;
}

BatchId Family::Parent(const BatchId& batch) const {
  const int shift = tiers[batch.tier - 1].side > tiers[batch.tier].side ? 1 : 0;
  return {id, batch.tier - 1, batch.x >> shift, batch.z >> shift};
}

absl::InlinedVector<BatchId, 4> Family::Children(const BatchId& batch) const {
  const uint32_t tier = batch.tier + 1;
  if (tier == tiers.size()) return {};
  if (tiers[tier].side == tiers[batch.tier].side) return {{id, tier, batch.x, batch.z}};
  const int32_t x = 2 * batch.x;
  const int32_t z = 2 * batch.z;
  return {{id, tier, x, z}, {id, tier, x + 1, z}, {id, tier, x, z + 1}, {id, tier, x + 1, z + 1}};
}

const Family* FamilyOf(std::span<const Family> families, const BatchId& batch) {
  const auto family = std::ranges::find(families, batch.family, &Family::id);
  if (family == families.end() || batch.tier >= family->tiers.size()) return nullptr;
  return family->Square(batch).Overlaps(MapRect::Around({0, 0}, kMaxCoordinate + 2 * kMostSide)) ? &*family
                                                                                                 : nullptr;
}

}  // namespace vicinity
