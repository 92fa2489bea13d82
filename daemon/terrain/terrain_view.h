#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "daemon/terrain/derived_cache.h"
#include "daemon/terrain/edits.h"
#include "daemon/terrain/terrain.h"

namespace vicinity {

// The base terrain seen through one overlay, at one moment. A region that the overlay does not touch is the
// base's own. Any other is derived when it is first asked for. Any thread.
class TerrainView {
 public:
  using Cancelled = std::function<bool()>;

  // `serial` is as in DerivedCache.
  TerrainView(std::shared_ptr<const StoredTerrain> base, Edits edits, std::shared_ptr<DerivedCache> cache,
              uint64_t serial);
  // The same base through other edits, which leaves this view's cache alone.
  std::shared_ptr<const TerrainView> Through(Edits edits) const;

  const StoredTerrain& base() const { return *base_; }
  const Edits& edits() const { return edits_; }
  // The base's, extended to the regions that the overlay has added. Its heights and holes are the base's.
  const v1::Terrain& terrain() const { return terrain_; }
  const RegionFormat& format() const { return format_; }
  const Grid& grid() const { return format_.grid; }

  // Whether the region may differ from the base's. If not, neither does any under it.
  bool Touches(const RegionId& id) const;
  // Any id. At a coarse level this may take long, unless it is cancelled.
  absl::StatusOr<RecordPtr> Resolve(const RegionId& id, const Cancelled& cancelled = nullptr) const;
  // The same, but empty where that would have to bake a coarse level.
  absl::StatusOr<std::optional<RecordPtr>> ResolveQuickly(const RegionId& id) const;
  // Level 0 of one layer. Any rectangle.
  absl::StatusOr<Plane> ReadSamples(size_t layer, const Rect& rect) const;

 private:
  using DerivedPtr = std::shared_ptr<const Derived>;

  // Null only if a bake is needed and `may_bake` is false.
  absl::StatusOr<DerivedPtr> Derive(const RegionId& id, bool may_bake, const Cancelled& cancelled) const;
  absl::StatusOr<uint64_t> InputsOf(const RegionId& id, const RecordPtr& base_record) const;

  const std::shared_ptr<const StoredTerrain> base_;
  const Edits edits_;
  const std::shared_ptr<DerivedCache> cache_;
  const uint64_t serial_;
  const v1::Terrain terrain_;
  const RegionFormat format_;
  const int levels_;
};

// Every region, at every level, that holds any of these samples.
std::vector<RegionId> RegionsOver(const Grid& grid, const std::vector<Rect>& samples);

}  // namespace vicinity
