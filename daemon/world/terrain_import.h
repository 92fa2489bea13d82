#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <tuple>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "daemon/bake/bake_pool.h"
#include "daemon/store/payload_stage.h"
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
  TerrainImport(World& world, std::unique_lock<std::timed_mutex> lock, const store::TerrainRecord& record,
                bool force);

  absl::Status FinishRegion();
  // Clears what lies past the edge of the data.
  absl::Status Tidy(RegionSamples& region) const;
  absl::Status CheckEdges(const RegionSamples& region);

  // These run in the pool.
  absl::Status StageFinest(const RegionId& id, const RegionSamples& region);
  absl::Status StageCoarse(const RegionId& id);
  // The old terrain's, if its regions have the same size. Null if it cannot be read.
  RecordPtr OldRecord(const RegionId& id) const;
  absl::StatusOr<store::RegionRecord> EncodeLayers(const RegionSamples& region, const RecordPtr& old);
  absl::Status Stage(const RegionId& id, const store::RegionRecord& record);

  absl::Status BakePyramid(const std::function<bool()>& cancelled);
  absl::StatusOr<v1::ImportTerrainResponse> Summarise() const;

  World& world_;
  const std::unique_lock<std::timed_mutex> lock_;
  const std::shared_ptr<void> pause_;
  const std::shared_ptr<const StoredTerrain> old_;  // Null if there is none.
  const store::TerrainRecord record_;
  const RegionFormat format_;
  const bool force_;
  PayloadStage payloads_;

  // The region that is arriving.
  RegionId id_;
  std::shared_ptr<RegionSamples> region_;
  size_t layer_ = 0;
  size_t offset_ = 0;

  // Each level-0 region, with its record's `ground` once it is staged.
  absl::btree_map<RegionId, std::array<uint32_t, 9>> received_;
  // The hashes of edges whose second region has not come yet, by axis and the region on their high side.
  absl::flat_hash_map<std::tuple<int, int32_t, int32_t>, uint64_t> open_edges_;

  std::mutex mutex_;  // For `received_` and these, until the pool is drained.
  float min_height_ = NAN;
  float max_height_ = NAN;
  uint64_t regions_ = 0;
  uint64_t stored_bytes_ = 0;
  uint64_t unchanged_ = 0;  // At level 0.

  BakePool pool_;  // Last, so that its jobs end before anything they use.
};

}  // namespace vicinity
