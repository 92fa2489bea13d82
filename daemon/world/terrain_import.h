#pragma once

#include <atomic>
#include <cmath>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <tuple>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "daemon/bake/bake_pool.h"
#include "daemon/world/world.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

// Stages a new base terrain beside the current one, region by region, in bounded memory. Nothing that a
// client can see changes before Commit(). One thread, which it blocks. After any error, destroy it.
class TerrainImport {
 public:
  // Aborted if another import is under way.
  static absl::StatusOr<std::unique_ptr<TerrainImport>> Start(World& world, const v1::ImportStart& start);

  // As RegionRows in edit.proto describes.
  absl::Status AddSamples(int32_t x, int32_t z, std::string_view samples);
  // Bakes the pyramid and replaces the world's terrain, unless `cancelled` says so first.
  absl::StatusOr<v1::ImportTerrainResponse> Commit(const std::function<bool()>& cancelled);

 private:
  TerrainImport(World& world, std::unique_lock<std::timed_mutex> lock, const store::TerrainRecord& record);

  absl::Status FinishRegion();
  // Clears what lies past the edge of the data, and takes the region's height range and holes.
  absl::Status Tidy(RegionSamples& region);
  absl::Status CheckEdges(const RegionSamples& region);
  absl::Status Stage(const RegionId& id, const RegionSamples& region);

  World& world_;
  const std::unique_lock<std::timed_mutex> lock_;
  const StoredTerrain terrain_;

  // The region that is arriving.
  RegionId id_;
  std::shared_ptr<RegionSamples> region_;
  size_t layer_ = 0;
  size_t offset_ = 0;

  absl::btree_set<RegionId> received_;
  // The hashes of edges whose second region has not come yet, by axis and the region on their high side.
  absl::flat_hash_map<std::tuple<int, int32_t, int32_t>, uint64_t> open_edges_;
  float min_height_ = NAN;
  float max_height_ = NAN;
  uint64_t ground_samples_ = 0;
  std::atomic<uint64_t> regions_ = 0;
  std::atomic<uint64_t> stored_bytes_ = 0;
  BakePool pool_;  // Last, so that its jobs end before anything they use.
};

}  // namespace vicinity
