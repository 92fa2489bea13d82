#include "daemon/transfer/terrain_import.h"

#include <numeric>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"

#include "daemon/monitor/instruments.h"
#include "daemon/store/keys.h"
#include "daemon/world/editor.h"
#include "proto/convert.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

// As many as there are cores, but no more than fit in about 256 MiB: baking holds some three regions' worth.
size_t BakeThreads(const RegionFormat& format) {
  size_t region_bytes = 0;
  for (const LayerSpec& layer : format.layers)
    region_bytes += SampleBytes(layer.type) * format.grid.side() * format.grid.side();
  return std::clamp<size_t>((256 << 20) / (3 * region_bytes), 1,
                            std::max(1U, std::thread::hardware_concurrency()));
}

absl::Status CheckUnedited(const World& world, bool force) {
  const std::shared_ptr<const StoredTerrain> terrain = world.terrain();
  if (force || terrain == nullptr || !terrain->record().terrain().edited()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "The terrain has committed edits, which this would overwrite. Keep them with `vicinity export "
      "terrain`, "
      "or give --force to lose them.");
}

// Those of terrains that were replaced, or never committed.
absl::Status DeleteOtherGenerations(World& world) {
  const std::shared_ptr<const StoredTerrain> current = world.terrain();
  const uint64_t generation = current != nullptr ? current->record().generation() : 0;
  if (generation > 1)
    VIC_RETURN_IF_ERROR(world.store().DeleteRecords(GenerationPrefix(0), GenerationPrefix(generation)));
  return world.store().DeleteRecords(GenerationPrefix(generation + 1), GenerationPrefix(UINT64_MAX));
}

}  // namespace

absl::StatusOr<std::unique_ptr<TerrainImport>> TerrainImport::Start(World& world,
                                                                    const v1::ImportTerrainStart& start) {
  VIC_RETURN_IF_ERROR(CheckProtocolVersion(start.protocol_version(), kProtocolVersion));
  store::TerrainRecord record;
  *record.mutable_terrain()->mutable_grid() = start.grid();
  *record.mutable_terrain()->mutable_layers() = start.layers();
  record.mutable_terrain()->set_source(start.source());
  if (const v1::Georeference& place = start.georeference(); start.has_georeference()) {
    if (place.crs().size() > 65536 || place.transform_size() != 6)
      return absl::InvalidArgumentError("A georeference has six numbers, and at most 64 KiB of WKT.");
    *record.mutable_terrain()->mutable_georeference() = place;
  }
  VIC_RETURN_IF_ERROR(ValidateTerrain(record.terrain()));
  if (start.source().size() > kMaxNameBytes)
    return absl::InvalidArgumentError(
        absl::StrCat("An import's source has at most ", kMaxNameBytes, " bytes."));

  VIC_ASSIGN_OR_RETURN(std::unique_lock<std::timed_mutex> lock, world.LockForImport());
  VIC_RETURN_IF_ERROR(CheckUnedited(world, start.force()));
  VIC_RETURN_IF_ERROR(DeleteOtherGenerations(world));
  const auto current = world.terrain();
  record.set_generation(current != nullptr ? current->record().generation() + 1 : 1);
  return std::unique_ptr<TerrainImport>(new TerrainImport(world, std::move(lock), record, start.force()));
}

TerrainImport::TerrainImport(World& world, std::unique_lock<std::timed_mutex> lock,
                             const store::TerrainRecord& record, bool force)
    : world_(world),
      lock_(std::move(lock)),
      pause_(world.collector().Pause()),
      old_(world.terrain()),
      record_(record),
      format_(record.terrain()),
      force_(force),
      payloads_(world.store()),
      pool_(BakeThreads(format_)) {}

absl::Status TerrainImport::AddSamples(int32_t x, int32_t z, std::string_view samples) {
  const RegionId id = {0, x, z};
  VIC_ASSIGN_OR_RETURN(const std::shared_ptr<RegionSamples> region, intake_.Add(id, samples));
  return region != nullptr ? pool_.Run([this, id, region] { return StageFinest(id, *region); })
                           : absl::OkStatus();
}

RecordPtr TerrainImport::OldRecord(const RegionId& id) const {
  if (old_ == nullptr || old_->grid().region_size != format_.grid.region_size) return nullptr;
  return old_->ReadRecord(id).value_or(nullptr);
}

absl::StatusOr<store::RegionRecord> TerrainImport::EncodeLayers(const RegionSamples& region,
                                                                const RecordPtr& old) {
  const StripSink sink = {.reuse = [&](size_t, const ContentHash& hash) { return payloads_.Get(hash).ok(); },
                          .add = [&](const ContentHash& hash,
                                     std::string bytes) { return payloads_.Add(hash, std::move(bytes)); }};
  store::RegionRecord record;
  for (size_t layer = 0; layer < format_.layers.size(); ++layer) {
    const std::optional<size_t> same =
        old != nullptr ? old_->format().IndexOf(format_.layers[layer]) : std::nullopt;
    const std::array likes = {same ? &old->layers(static_cast<int>(*same)) : nullptr};
    VIC_ASSIGN_OR_RETURN(*record.add_layers(),
                         EncodeLayer(format_, layer, region.layers[layer].data(), likes, sink));
  }
  return record;
}

absl::Status TerrainImport::StageFinest(const RegionId& id, const RegionSamples& region) {
  const RecordPtr old = OldRecord(id);
  VIC_ASSIGN_OR_RETURN(store::RegionRecord record, EncodeLayers(region, old));
  FinishFinest(format_.grid, region.heights(), record);
  VIC_RETURN_IF_ERROR(Stage(id, record));
  const std::lock_guard lock(mutex_);
  std::ranges::copy(record.ground(), received_[id].begin());
  min_height_ = std::fmin(min_height_, record.header().min_height());
  max_height_ = std::fmax(max_height_, record.header().max_height());
  if (old != nullptr && old->lineage() == record.lineage()) ++unchanged_;
  return absl::OkStatus();
}

absl::Status TerrainImport::StageCoarse(const RegionId& id) {
  std::array<RecordPtr, 4> children;
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    const RegionId child = id.Child(quadrant);
    VIC_ASSIGN_OR_RETURN(
        children[quadrant],
        ParseRecord(format_, child, world_.store().GetRecord(RegionKey(record_.generation(), child))));
  }
  const PayloadReader read = [&](const ContentHash& hash) { return payloads_.Get(hash); };
  const auto whole = [&](const store::LayerRecord& layer) {
    return std::ranges::all_of(SplitHashes(layer.payloads()),
                               [&](const ContentHash& hash) { return read(hash).ok(); });
  };
  const uint64_t lineage = CoarseLineage(format_.grid, id, children);
  const RecordPtr old = OldRecord(id);
  if (old != nullptr && old->lineage() == lineage && old_->format().layers == format_.layers &&
      std::ranges::all_of(old->layers(), whole)) {
    return Stage(id, *old);
  }

  const Timed timed(Activity::kBakeCoarseRegion);
  std::vector<uint32_t> layers(format_.layers.size());
  std::iota(layers.begin(), layers.end(), 0);
  VIC_ASSIGN_OR_RETURN(const std::optional<RegionSamples> region,
                       BakeFromRecords(format_, id, children, layers, read));
  if (!region)
    return absl::DataLossError(absl::StrCat("The regions under ", ItemName(id.key()), " are missing."));
  VIC_ASSIGN_OR_RETURN(store::RegionRecord record, EncodeLayers(*region, old));
  FinishCoarse(*region, lineage, record);
  return Stage(id, record);
}

absl::Status TerrainImport::Stage(const RegionId& id, const store::RegionRecord& record) {
  Batch batch;
  batch.Put(RegionKey(record_.generation(), id), record.SerializeAsString());
  VIC_RETURN_IF_ERROR(world_.store().Write(batch, Store::Durability::kLazy));
  const std::lock_guard lock(mutex_);
  ++regions_;
  for (const store::LayerRecord& layer : record.layers()) {
    for (const uint32_t size : layer.payload_sizes()) stored_bytes_ += size;
  }
  return absl::OkStatus();
}

absl::Status TerrainImport::BakePyramid(const std::function<bool()>& cancelled) {
  absl::btree_set<RegionId> regions;
  for (const auto& [id, ground] : received_) regions.insert(id);
  for (int level = 1; level < format_.grid.LevelCount(); ++level) {
    for (const RegionId& child : std::exchange(regions, {})) {
      if (cancelled()) break;
      if (regions.insert(child.Parent()).second)
        VIC_RETURN_IF_ERROR(pool_.Run([this, child] { return StageCoarse(child.Parent()); }));
    }
    VIC_RETURN_IF_ERROR(pool_.Drain());
  }
  return cancelled() ? absl::CancelledError("The import was cancelled.") : absl::OkStatus();
}

absl::StatusOr<v1::ImportTerrainResponse> TerrainImport::Summarise() const {
  v1::ImportTerrainResponse response;
  uint64_t ground = 0;
  for (const auto& [id, zones] : received_)
    ground += OwnGround(id, zones.data(), [&](const RegionId& other) { return received_.contains(other); });
  v1::Terrain& terrain = *response.mutable_terrain() = record_.terrain();
  terrain.set_levels(format_.grid.LevelCount());
  terrain.set_min_height(min_height_);
  terrain.set_max_height(max_height_);
  terrain.set_holes(CountHoles(format_.grid, ground));
  response.set_regions(regions_);
  response.set_stored_bytes(stored_bytes_);
  response.set_changed_regions(received_.size() - unchanged_);
  if (old_ == nullptr) return response;

  const std::shared_ptr<const Snapshot> snapshot = world_.store().TakeSnapshot();
  const uint64_t generation = old_->record().generation();
  absl::flat_hash_set<std::string> kept;
  for (const auto& [id, zones] : received_) kept.insert(RegionKey(generation, id));
  VIC_RETURN_IF_ERROR(snapshot->Scan(LevelPrefix(generation, 0), [&](std::string_view key, std::string_view) {
    if (!kept.contains(std::string(key))) response.set_changed_regions(response.changed_regions() + 1);
    return absl::OkStatus();
  }));
  VIC_ASSIGN_OR_RETURN(const v1::ListOverlaysResponse overlays, Editor(world_).List(/*scratch=*/false));
  // Opening every save takes a while, so it is done only if the terrain has lost something.
  const auto kept_layer = [&](const LayerSpec& layer) { return format_.IndexOf(layer).has_value(); };
  const bool smaller = DataOf(format_.grid).Union(DataOf(old_->grid())) != DataOf(format_.grid) ||
                       !std::ranges::all_of(old_->format().layers, kept_layer);
  for (const v1::Overlay& overlay : overlays.overlays()) {
    if (overlay.edited_samples() == 0) continue;
    if (!SamePlaces(old_->grid(), format_.grid)) response.add_moved_overlays(overlay.name());
    const auto opened = smaller ? world_.OpenOverlay(overlay.name()).value_or(nullptr) : nullptr;
    if (opened != nullptr && opened->view()->edits.SomeHidden(format_))
      response.add_hidden_overlays(overlay.name());
  }
  return response;
}

absl::StatusOr<v1::ImportTerrainResponse> TerrainImport::Commit(const std::function<bool()>& cancelled) {
  VIC_RETURN_IF_ERROR(intake_.Finish());
  VIC_RETURN_IF_ERROR(pool_.Drain());
  if (std::isnan(min_height_))
    return absl::InvalidArgumentError("The terrain has no ground: every sample is a hole.");
  VIC_RETURN_IF_ERROR(BakePyramid(cancelled));
  VIC_ASSIGN_OR_RETURN(v1::ImportTerrainResponse response, Summarise());
  VIC_RETURN_IF_ERROR(payloads_.Finish());
  world_.collector().Request();

  const std::lock_guard lock(world_.write_mutex());
  VIC_RETURN_IF_ERROR(CheckUnedited(world_, force_));
  Transaction transaction = {.base = record_};
  *transaction.base->mutable_terrain() = response.terrain();
  VIC_RETURN_IF_ERROR(world_.Commit(std::move(transaction)));
  // The import stands either way, and the next one deletes what this leaves.
  DeleteOtherGenerations(world_).IgnoreError();
  return response;
}

}  // namespace vicinity
