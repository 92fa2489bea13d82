#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "daemon/bake/region_samples.h"
#include "daemon/store/store.h"
#include "daemon/stream/item.h"
#include "vicinity/store/records.pb.h"

namespace vicinity {

// One generation of the base terrain: its root record, and its regions in the store. Any thread.
class StoredTerrain {
 public:
  // The record's terrain must be valid, and `store` must outlive the result.
  StoredTerrain(Store& store, store::TerrainRecord record);

  const store::TerrainRecord& record() const { return record_; }
  const Grid& grid() const { return grid_; }
  const std::vector<LayerSpec>& layers() const { return layers_; }

  // The region as a client that chose `layers`, valid indices, sees it.
  Lookup Describe(const RegionId& id, std::span<const uint32_t> layers) const;
  // Empty if there is no such region.
  absl::StatusOr<std::optional<RegionSamples>> ReadRegion(const RegionId& id) const;
  // Encodes and stages a region, and returns the size of its strips.
  absl::StatusOr<uint64_t> StageRegion(const RegionId& id, const RegionSamples& region) const;

 private:
  absl::StatusOr<std::optional<store::RegionRecord>> ReadRecord(const RegionId& id) const;

  Store& store_;
  const store::TerrainRecord record_;
  const Grid grid_;
  const std::vector<LayerSpec> layers_;
};

}  // namespace vicinity
