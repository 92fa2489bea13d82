#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>

#include "absl/container/btree_map.h"

#include "daemon/bake/bake_pool.h"
#include "daemon/store/payload_stage.h"
#include "daemon/terrain/region_intake.h"
#include "daemon/world/world.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

// Stages a new base terrain beside the current one, region by region, in bounded memory. Nothing that a
// client can see changes before Commit(). One thread, which it blocks. After any error, destroy it.
class TerrainImport {
 public:
  // Aborted if another import is under way.
  static absl::StatusOr<std::unique_ptr<TerrainImport>> Start(World& world,
                                                              const v1::ImportTerrainStart& start);

  // As RegionRows in edit.proto describes.
  absl::Status AddSamples(int32_t x, int32_t z, std::string_view samples);
  // Bakes the pyramid and replaces the world's terrain, unless `cancelled` says so first.
  absl::StatusOr<v1::ImportTerrainResponse> Commit(const std::function<bool()>& cancelled);

 private:
  TerrainImport(World& world, std::unique_lock<std::timed_mutex> lock, const store::TerrainRecord& record,
                bool force);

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

  RegionIntake intake_{format_};

  std::mutex mutex_;                                             // For these, until the pool is drained.
  absl::btree_map<RegionId, std::array<uint32_t, 9>> received_;  // Level 0, with each record's `ground`.
  float min_height_ = NAN;
  float max_height_ = NAN;
  uint64_t regions_ = 0;
  uint64_t stored_bytes_ = 0;
  uint64_t unchanged_ = 0;  // At level 0.

  BakePool pool_;  // Last, so that its jobs end before anything they use.
};

}  // namespace vicinity
