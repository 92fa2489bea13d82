#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "daemon/bake/placer.h"
#include "daemon/terrain/terrain_view.h"

namespace vicinity {

// The surface of a TerrainView, read as it is needed, in bounded memory. One thread.
class TerrainGround final : public Ground {
 public:
  // `terrain` must outlive it, and is null if the world has none.
  explicit TerrainGround(const TerrainView* terrain) : terrain_(terrain) {}

  std::optional<Surface> At(const glm::dvec2& point) override;
  // Once this is an error, no answer since the first is to be trusted.
  const absl::Status& status() const { return status_; }

 private:
  using StripId = std::tuple<int32_t, int32_t, int>;  // The region's x and z, and the strip.

  // Valid until the next At().
  const float* Row(const RegionId& region, int64_t row);
  absl::StatusOr<std::vector<std::byte>> Read(const RegionId& region, int strip) const;

  const TerrainView* const terrain_;
  absl::Status status_;
  absl::flat_hash_map<StripId, std::vector<std::byte>> strips_;
  size_t bytes_ = 0;
};

// A hash of all that the ground within `rect` depends on.
uint64_t GroundDigest(const TerrainView* terrain, const MapRect& rect);

// Where the surface changes with these samples.
MapRect GroundOver(const Grid& grid, const Rect& samples);

}  // namespace vicinity
