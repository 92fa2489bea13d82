#include "daemon/terrain/terrain_view.h"

#include "absl/container/btree_set.h"
#include "daemon/bake/pyramid.h"
#include "daemon/monitor/instruments.h"
#include "daemon/terrain/derive.h"
#include "proto/convert.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

v1::Terrain Extended(const StoredTerrain& base, const Rect& extent) {
  v1::Terrain terrain = base.record().terrain();
  const Grid grid = Extend(base.grid(), extent);
  // Regions that were added to a base with a larger region size may be too far out for this one.
  if (!grid.Validate().ok()) return terrain;
  *terrain.mutable_grid() = ToProto(grid);
  terrain.set_levels(grid.LevelCount());
  return terrain;
}

}  // namespace

TerrainView::TerrainView(std::shared_ptr<const StoredTerrain> base, Edits edits,
                         std::shared_ptr<DerivedCache> cache, uint64_t serial)
    : base_(std::move(base)),
      edits_(std::move(edits)),
      cache_(std::move(cache)),
      serial_(serial),
      terrain_(Extended(*base_, edits_.extent)),
      format_(terrain_),
      levels_(format_.grid.LevelCount()) {}

std::shared_ptr<const TerrainView> TerrainView::Through(Edits edits) const {
  return std::make_shared<const TerrainView>(base_, std::move(edits),
                                             std::make_shared<DerivedCache>(cache_->store(), ""), 0);
}

bool TerrainView::Touches(const RegionId& id) const {
  if (edits_.patches.Digest(SpanOf(grid(), id)) != 0) return true;
  const Grid& original = base_->grid();
  return original != grid() && original.Contains(id) &&
         (id.level >= original.LevelCount() || FootprintOf(original, id) != FootprintOf(grid(), id));
}

absl::StatusOr<RecordPtr> TerrainView::Resolve(const RegionId& id, const Cancelled& cancelled) const {
  VIC_ASSIGN_OR_RETURN(const DerivedPtr derived, Derive(id, true, cancelled));
  return derived->record;
}

absl::StatusOr<std::optional<RecordPtr>> TerrainView::ResolveQuickly(const RegionId& id) const {
  VIC_ASSIGN_OR_RETURN(const DerivedPtr derived, Derive(id, false, nullptr));
  return derived != nullptr ? std::optional(derived->record) : std::nullopt;
}

absl::StatusOr<TerrainView::DerivedPtr> TerrainView::Derive(const RegionId& id, bool may_bake,
                                                            const Cancelled& cancelled) const {
  if (id.level < 0 || id.level >= levels_ || !grid().Contains(id)) return std::make_shared<const Derived>();
  VIC_ASSIGN_OR_RETURN(const RecordPtr original, base_->ReadRecord(id));
  if (!Touches(id)) return std::make_shared<const Derived>(Derived{.record = original});
  VIC_ASSIGN_OR_RETURN(const uint64_t inputs, InputsOf(id, original));
  DerivedPtr previous = cache_->Find(id, inputs, serial_);
  const bool usable = previous != nullptr && (!previous->record || format_.Fits(*previous->record, id));
  if (usable && previous->inputs == inputs) return previous;
  if (id.level > 0 && !may_bake) return DerivedPtr();
  if (cancelled && cancelled()) return absl::CancelledError("The baking was cancelled.");

  const Derivation derivation = {*this, cache_->store(), id, original, usable ? previous->record : nullptr};
  // The children stay alive, and their payloads with them, even if the cache moves on.
  std::array<DerivedPtr, 4> children;
  std::array<RecordPtr, 4> records;
  for (int quadrant = 0; quadrant < 4 && id.level > 0; ++quadrant) {
    VIC_ASSIGN_OR_RETURN(children[quadrant], Derive(id.Child(quadrant), true, cancelled));
    records[quadrant] = children[quadrant]->record;
  }
  const Timed timed(id.level == 0 ? Activity::kBakeEditedRegion : Activity::kBakeCoarseRegion);
  VIC_ASSIGN_OR_RETURN(Derived derived,
                       id.level == 0 ? ComposeFinest(derivation) : BakeCoarse(derivation, records));
  derived.inputs = inputs;
  return cache_->Put(id, std::move(derived), serial_, previous != nullptr && previous->inputs == inputs);
}

absl::StatusOr<uint64_t> TerrainView::InputsOf(const RegionId& id, const RecordPtr& base_record) const {
  const Rect span = SpanOf(grid(), id);
  const Rect data = DataOf(grid()).Intersect(span);
  const std::array<int64_t, 7> place = {kBakerVersion,
                                        grid().region_size,
                                        data.x.first,
                                        data.x.last,
                                        data.z.first,
                                        data.z.last,
                                        static_cast<int64_t>(edits_.patches.Digest(span))};
  std::string inputs(AsBytes(std::span(place)));
  for (const v1::Layer& layer : terrain_.layers()) inputs += layer.SerializeAsString();
  // The whole record, since the result names those of its payloads that the overlay leaves alone.
  if (base_record != nullptr) inputs += base_record->SerializeAsString();

  if (id.level >= base_->grid().LevelCount()) {
    // No record of the base sums up what lies under this one.
    const std::array version = {base_->record().generation(), base_->record().commits()};
    return Hash64(inputs.append(AsBytes(std::span(version))));
  }
  // A region that the base lacks takes its edges from the base's neighbours.
  const bool gaps = base_->record().terrain().holes() > 0 || base_->grid() != grid();
  if (id.level == 0 ? base_record != nullptr : !gaps) return Hash64(inputs);
  for (int neighbour = 0; neighbour < 9; ++neighbour) {
    VIC_ASSIGN_OR_RETURN(const RecordPtr record,
                         base_->ReadRecord({id.level, id.x + neighbour % 3 - 1, id.z + neighbour / 3 - 1}));
    const uint64_t lineage = record != nullptr ? record->lineage() : 0;
    inputs += AsBytes(std::span(&lineage, 1));
  }
  return Hash64(inputs);
}

absl::StatusOr<Plane> TerrainView::ReadSamples(size_t layer, const Rect& rect) const {
  VIC_ASSIGN_OR_RETURN(Plane plane, base_->ReadSamples(layer, rect));
  const Rect within = rect.Intersect(DataOf(grid()));
  VIC_RETURN_IF_ERROR(edits_.patches.ForEach(within, [&](const PatchIndex::Entry& entry) -> absl::Status {
    if (entry.layer != format_.layers[layer]) return absl::OkStatus();
    VIC_ASSIGN_OR_RETURN(const Patch patch, edits_.Read(entry));
    patch.ApplyTo(plane, within);
    return absl::OkStatus();
  }));
  return plane;
}

std::vector<RegionId> RegionsOver(const Grid& grid, const std::vector<Rect>& samples) {
  absl::btree_set<RegionId> ids;
  const int levels = grid.LevelCount();
  for (const Rect& rect : samples) {
    const Rect regions = RegionsHolding(grid, 0, rect);
    for (int64_t z = regions.z.first; z <= regions.z.last; ++z) {
      for (int64_t x = regions.x.first; x <= regions.x.last; ++x) {
        for (RegionId id = RegionAt(0, x, z); id.level < levels && ids.insert(id).second;) id = id.Parent();
      }
    }
  }
  return {ids.begin(), ids.end()};
}

}  // namespace vicinity
