#include "daemon/world/terrain_import.h"

#include <cstring>

#include "absl/strings/str_cat.h"
#include "daemon/bake/pyramid.h"
#include "proto/convert.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

// As many as there are cores, but no more than fit in about 256 MiB: baking holds some three regions' worth.
size_t BakeThreads(const StoredTerrain& terrain) {
  size_t region_bytes = 0;
  for (const LayerSpec& layer : terrain.layers())
    region_bytes += SampleBytes(layer.type) * terrain.grid().side() * terrain.grid().side();
  return std::clamp<size_t>((256 << 20) / (3 * region_bytes), 1,
                            std::max(1U, std::thread::hardware_concurrency()));
}

// The samples of a level-0 region that hold data, along one axis.
Range LocalSamples(const Grid& grid, int axis, const RegionId& id) {
  const int64_t start = int64_t{axis == 0 ? id.x : id.z} * grid.region_size;
  const Range samples = grid.Samples(axis, 0);
  return Range{samples.first - start, samples.last - start}.Intersect({0, grid.region_size});
}

}  // namespace

absl::StatusOr<std::unique_ptr<TerrainImport>> TerrainImport::Start(World& world,
                                                                    const v1::ImportStart& start) {
  VIC_RETURN_IF_ERROR(CheckProtocolVersion(start.protocol_version(), kProtocolVersion));
  store::TerrainRecord record;
  *record.mutable_terrain()->mutable_grid() = start.grid();
  *record.mutable_terrain()->mutable_layers() = start.layers();
  record.mutable_terrain()->set_source(start.source());
  VIC_RETURN_IF_ERROR(ValidateTerrain(record.terrain()));

  // An import whose client has just died needs a moment to wind down.
  std::unique_lock lock(world.import_mutex(), std::chrono::seconds(2));
  if (!lock)
    return absl::AbortedError("Another import into this world is under way. Try again when it has ended.");
  VIC_RETURN_IF_ERROR(world.DeleteOtherGenerations());
  const auto current = world.terrain();
  record.set_generation(current != nullptr ? current->record().generation() + 1 : 1);
  return std::unique_ptr<TerrainImport>(new TerrainImport(world, std::move(lock), record));
}

TerrainImport::TerrainImport(World& world, std::unique_lock<std::timed_mutex> lock,
                             const store::TerrainRecord& record)
    : world_(world), lock_(std::move(lock)), terrain_(world.store(), record), pool_(BakeThreads(terrain_)) {}

absl::Status TerrainImport::AddSamples(int32_t x, int32_t z, std::string_view samples) {
  const RegionId id = {0, x, z};
  if (region_ == nullptr) {
    if (!terrain_.grid().Contains(id))
      return absl::InvalidArgumentError(absl::StrCat(ItemName(id.key()), " lies outside the terrain."));
    if (!received_.insert(id).second)
      return absl::InvalidArgumentError(absl::StrCat(ItemName(id.key()), " was sent twice."));
    region_ = std::make_shared<RegionSamples>(terrain_.grid(), terrain_.layers());
    id_ = id;
    layer_ = 0;
  }
  if (id != id_)
    return absl::InvalidArgumentError(absl::StrCat(ItemName(id_.key()), " has too few samples."));
  while (!samples.empty()) {
    if (layer_ == region_->layers.size())
      return absl::InvalidArgumentError(absl::StrCat(ItemName(id.key()), " has too many samples."));
    std::vector<std::byte>& layer = region_->layers[layer_];
    const size_t count = std::min(samples.size(), layer.size() - offset_);
    std::memcpy(&layer[offset_], samples.data(), count);
    samples.remove_prefix(count);
    offset_ = (offset_ + count) % layer.size();
    if (offset_ == 0) ++layer_;
  }
  return layer_ == region_->layers.size() ? FinishRegion() : absl::OkStatus();
}

absl::Status TerrainImport::FinishRegion() {
  VIC_RETURN_IF_ERROR(Tidy(*region_));
  VIC_RETURN_IF_ERROR(CheckEdges(*region_));
  return pool_.Run([this, id = id_, region = std::move(region_)] { return Stage(id, *region); });
}

absl::Status TerrainImport::Tidy(RegionSamples& region) {
  const Grid& grid = terrain_.grid();
  const Range columns = LocalSamples(grid, 0, id_);
  const Range rows = LocalSamples(grid, 1, id_);
  // A shared edge is counted with the region on its high side, if there is one.
  const int64_t own_columns = id_.x == grid.Regions(0, 0).last ? grid.side() : grid.region_size;
  const int64_t own_rows = id_.z == grid.Regions(1, 0).last ? grid.side() : grid.region_size;
  float low = INFINITY;
  float high = -INFINITY;
  for (int64_t z = 0, index = 0; z < grid.side(); ++z) {
    for (int64_t x = 0; x < grid.side(); ++x, ++index) {
      float& height = region.heights()[index];
      if (!columns.Contains(x) || !rows.Contains(z)) {
        height = NAN;
        for (size_t layer = 1; layer < region.layers.size(); ++layer) {
          const size_t bytes = SampleBytes(terrain_.layers()[layer].type);
          std::memset(&region.layers[layer][index * bytes], 0, bytes);
        }
      } else if (std::isnan(height)) {
        height = NAN;  // One bit pattern, so that equal ground has equal hashes.
      } else {
        low = std::min(low, height);
        high = std::max(high, height);
        if (x < own_columns && z < own_rows) ++ground_samples_;
      }
    }
  }
  if (low > high) return absl::OkStatus();
  if (std::isinf(low) || std::isinf(high)) {
    return absl::InvalidArgumentError(
        absl::StrCat(ItemName(id_.key()), " has an infinite height. Use NaN for a hole."));
  }
  region.min_height = low;
  region.max_height = high;
  min_height_ = std::fmin(min_height_, low);
  max_height_ = std::fmax(max_height_, high);
  return absl::OkStatus();
}

absl::Status TerrainImport::CheckEdges(const RegionSamples& region) {
  const size_t side = terrain_.grid().side();
  for (const int axis : {0, 1}) {
    for (const int high : {0, 1}) {
      std::string edge;
      for (const std::vector<std::byte>& layer : region.layers) {
        const size_t bytes = layer.size() / (side * side);
        for (size_t i = 0; i < side; ++i) {
          const size_t index = axis == 0 ? i * side + high * (side - 1) : high * (side - 1) * side + i;
          edge.append(reinterpret_cast<const char*>(&layer[index * bytes]), bytes);
        }
      }
      const int dx = axis == 0 ? 1 : 0;
      const int dz = 1 - dx;
      const auto [known, first] =
          open_edges_.try_emplace({axis, id_.x + high * dx, id_.z + high * dz}, Hash64(edge));
      if (first) continue;
      if (known->second != Hash64(edge)) {
        const RegionId other = {0, id_.x + (2 * high - 1) * dx, id_.z + (2 * high - 1) * dz};
        return absl::InvalidArgumentError(absl::StrCat(ItemName(id_.key()), " and ", ItemName(other.key()),
                                                       " differ along their shared edge."));
      }
      open_edges_.erase(known);
    }
  }
  return absl::OkStatus();
}

absl::Status TerrainImport::Stage(const RegionId& id, const RegionSamples& region) {
  VIC_ASSIGN_OR_RETURN(const uint64_t bytes, terrain_.StageRegion(id, region));
  ++regions_;
  stored_bytes_ += bytes;
  return absl::OkStatus();
}

absl::StatusOr<v1::ImportTerrainResponse> TerrainImport::Commit(const std::function<bool()>& cancelled) {
  if (region_ != nullptr)
    return absl::InvalidArgumentError(absl::StrCat(ItemName(id_.key()), " has too few samples."));
  if (std::isnan(min_height_))
    return absl::InvalidArgumentError("The terrain has no ground: every sample is a hole.");
  const Grid& grid = terrain_.grid();
  const auto bake = [this](const RegionId& id) -> absl::Status {
    VIC_ASSIGN_OR_RETURN(const std::optional<RegionSamples> region,
                         BakeRegion(terrain_.grid(), terrain_.layers(), id,
                                    [this](const RegionId& child) { return terrain_.ReadRegion(child); }));
    return region ? Stage(id, *region) : absl::OkStatus();
  };
  absl::btree_set<RegionId> regions = std::move(received_);
  for (int level = 1; level < grid.LevelCount(); ++level) {
    VIC_RETURN_IF_ERROR(pool_.Drain());
    for (const RegionId& child : std::exchange(regions, {})) {
      if (cancelled()) break;
      if (regions.insert(child.Parent()).second)
        VIC_RETURN_IF_ERROR(pool_.Run([bake, child] { return bake(child.Parent()); }));
    }
  }
  VIC_RETURN_IF_ERROR(pool_.Drain());
  if (cancelled()) return absl::CancelledError("The import was cancelled.");

  store::TerrainRecord record = terrain_.record();
  v1::Terrain& terrain = *record.mutable_terrain();
  terrain.set_levels(grid.LevelCount());
  terrain.set_min_height(min_height_);
  terrain.set_max_height(max_height_);
  uint64_t samples = 0;
  if (__builtin_mul_overflow(grid.size[0], grid.size[1], &samples)) samples = UINT64_MAX;
  terrain.set_holes(samples - ground_samples_);
  VIC_RETURN_IF_ERROR(world_.CommitTerrain(record));

  v1::ImportTerrainResponse response;
  *response.mutable_terrain() = terrain;
  response.set_regions(regions_);
  response.set_stored_bytes(stored_bytes_);
  return response;
}

}  // namespace vicinity
