// How instances are cut into batches. Models with the same LOD settings are a family, and share their
// batches.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "daemon/bake/map_rect.h"
#include "proto/batch_id.h"

namespace vicinity {

// A grid of equal squares, from the world's origin, whose batches all have one LOD.
struct LodTier {
  double side = 0;  // A power of two.
  uint32_t lod = 0;
  // A batch that is nearer than this gives way to the next tier. 0 in the last.
  double split_distance = 0;
};

// What decides the size of one LOD's batches. The first three are as in Lod in population.proto.
struct LodNeeds {
  double distance = 0;
  double min_extent = 0;
  uint32_t min_count = 0;
  double instance_bytes = 0;
};

// Coarsest first. The squares of each tier are those of the one before, or their quarters. `lods` is finest
// first, and `density` is instances for each square metre where they are densest.
std::vector<LodTier> PlanTiers(std::span<const LodNeeds> lods, double density);

struct Family {
  MapRect Square(const BatchId& batch) const {
    const double side = tiers[batch.tier].side;
    return {glm::dvec2(batch.x, batch.z) * side, glm::dvec2(batch.x + 1.0, batch.z + 1.0) * side};
  }
  // Not for the first tier.
  BatchId Parent(const BatchId& batch) const;
  // One or four; none in the last tier.
  absl::InlinedVector<BatchId, 4> Children(const BatchId& batch) const;

  uint32_t id = 0;  // It stays the same while the tiers do.
  std::vector<LodTier> tiers;
  double distance = 0;  // Of the last LOD.
  double reach = 0;     // The most that a scattered instance extends from its position.
};

// Null unless `batch` is of one of their tiers, and within the world's coordinates.
const Family* FamilyOf(std::span<const Family> families, const BatchId& batch);

}  // namespace vicinity
