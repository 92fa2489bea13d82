// CheckBaseTerrain() and CheckOverlayTerrain().
#include <numeric>

#include "absl/strings/str_cat.h"
#include "daemon/maintain/findings.h"
#include "daemon/store/keys.h"
#include "daemon/terrain/fold.h"

namespace vicinity {
namespace {

using Children = std::array<RecordPtr, 4>;

std::vector<uint32_t> AllLayers(const RegionFormat& format) {
  std::vector<uint32_t> layers(format.layers.size());
  std::iota(layers.begin(), layers.end(), 0);
  return layers;
}

// Decodes it, and compares the samples with the hashes that its record has of them.
absl::StatusOr<RegionSamples> ReadSamples(const RegionFormat& format, const store::RegionRecord& record,
                                          const PayloadReader& read) {
  VIC_ASSIGN_OR_RETURN(RegionSamples samples, DecodeRegion(format, record, AllLayers(format), read));
  for (int layer = 0; layer < record.layers_size(); ++layer) {
    const std::byte* rows = samples.layers[layer].data();
    for (int strip = 0; strip < StripCount(format.grid.region_size); ++strip) {
      const size_t bytes = format.Shape(layer, strip).bytes();
      if (Hash64(AsBytes(std::span(rows, bytes))) != record.layers(layer).sample_hashes(strip))
        return absl::DataLossError(
            absl::StrCat("Its layer ", format.layers[layer].name, " has other samples than were stored."));
      rows += bytes;
    }
  }
  return samples;
}

absl::StatusOr<Children> ChildrenOf(const StoredTerrain& terrain, const RegionId& id) {
  Children children;
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    VIC_ASSIGN_OR_RETURN(children[quadrant], terrain.ReadRecord(id.Child(quadrant)));
  }
  return children;
}

bool Any(const Children& children) { return children != Children{}; }

// Games that could not load it start over, and so try again.
absl::Status BakeAgain(World& world, const RegionId& id) {
  const std::lock_guard lock(world.write_mutex());
  const std::shared_ptr<const StoredTerrain> terrain = world.terrain();
  const RegionFormat& format = terrain->format();
  VIC_ASSIGN_OR_RETURN(const Children children, ChildrenOf(*terrain, id));
  VIC_ASSIGN_OR_RETURN(const std::optional<RegionSamples> samples,
                       BakeFromRecords(format, id, children, AllLayers(format), terrain->payloads()));
  Transaction transaction = {.base = terrain->record()};
  const StripSink sink = {.add = [&](const ContentHash& hash, std::string bytes) {
    transaction.batch.PutPayload(hash, std::make_shared<const std::string>(std::move(bytes)));
    return absl::OkStatus();
  }};
  std::optional<std::string> bytes;
  if (samples) {
    store::RegionRecord record;
    for (size_t layer = 0; layer < format.layers.size(); ++layer) {
      VIC_ASSIGN_OR_RETURN(*record.add_layers(),
                           EncodeLayer(format, layer, samples->layers[layer].data(), {}, sink));
    }
    FinishCoarse(*samples, CoarseLineage(format.grid, id, children), record);
    bytes = record.SerializeAsString();
  }
  transaction.batch.Set(RegionKey(terrain->record().generation(), id), std::move(bytes));
  return world.Commit(std::move(transaction));
}

class BaseCheck {
 public:
  BaseCheck(const Checking& check, const StoredTerrain& terrain) : check_(check), terrain_(terrain) {}

  void Run() {
    const auto count = [&](std::string_view, std::string_view) {
      ++stored_;
      return check_.pace.Check();
    };
    const absl::Status counted =
        check_.moment.snapshot->Scan(GenerationPrefix(terrain_.record().generation()), count);
    check_.findings.Note(counted, "the terrain", kBaseOverlay);
    for (const RegionId& id : TopRegions(terrain_.grid())) Visit(id);
    check_.findings.report.set_regions(visited_);
    if (!check_.pace.Check().ok() || visited_ >= stored_) return;
    check_.findings.Note(
        absl::DataLossError(absl::StrCat(stored_ - visited_, " of its regions lie under no coarser one.")),
        "the terrain", kBaseOverlay);
  }

 private:
  // Children come first, so that a repair builds on repaired ones.
  void Visit(const RegionId& id) {
    if (!terrain_.grid().Contains(id) || !check_.pace.Check().ok()) return;
    const absl::StatusOr<RecordPtr> record = terrain_.ReadRecord(id);
    const absl::StatusOr<Children> children = id.level > 0 ? ChildrenOf(terrain_, id) : Children{};
    const bool absent = record.ok() && *record == nullptr;
    if (absent && children.ok() && !Any(*children)) return;
    for (int quadrant = 0; quadrant < 4 && id.level > 0; ++quadrant) Visit(id.Child(quadrant));
    if (!absent) ++visited_;
    check_.pace.Note("Checking terrain", static_cast<double>(visited_) / static_cast<double>(stored_ + 1));

    absl::Status status = record.status();
    if (status.ok())
      status = absent ? absl::DataLossError("It is missing.") : Examine(id, **record, children);
    const bool derived = id.level > 0 && check_.world.store().pack() == nullptr;
    check_.findings.Note(status, ItemName(id.key()), kBaseOverlay,
                         derived ? Findings::Repair([&] { return BakeAgain(check_.world, id); }) : nullptr);
  }

  absl::Status Examine(const RegionId& id, const store::RegionRecord& record,
                       const absl::StatusOr<Children>& children) {
    VIC_ASSIGN_OR_RETURN(const RegionSamples samples,
                         ReadSamples(terrain_.format(), record, terrain_.payloads()));
    if (id.level == 0) return CompareEdges(id, samples);
    // A child whose record is damaged has been noted, and tells nothing about this one.
    if (!children.ok() || record.lineage() == CoarseLineage(terrain_.grid(), id, *children))
      return absl::OkStatus();
    return absl::DataLossError("It was not made from the regions that are under it.");
  }

  // Each edge waits for the neighbour that shares it.
  absl::Status CompareEdges(const RegionId& id, const RegionSamples& samples) {
    const size_t side = terrain_.grid().side();
    absl::Status status;
    for (const int axis : {0, 1}) {
      for (const int far : {0, 1}) {
        std::string edge;
        for (const std::vector<std::byte>& layer : samples.layers) {
          const size_t size = layer.size() / (side * side);
          for (size_t along = 0, across = far * (side - 1); along < side; ++along)
            edge += AsBytes(std::span(layer).subspan(
                size * (axis == 0 ? along * side + across : across * side + along), size));
        }
        const RegionId beyond = {0, id.x + (axis == 0 ? far : 0), id.z + (axis == 1 ? far : 0)};
        const auto [known, fresh] = edges_[axis].try_emplace(beyond, Hash64(edge));
        if (fresh) continue;
        if (known->second != Hash64(edge))
          status = absl::DataLossError("It differs from a neighbour along their edge.");
        edges_[axis].erase(known);
      }
    }
    return status;
  }

  const Checking& check_;
  const StoredTerrain& terrain_;
  uint64_t stored_ = 0;
  uint64_t visited_ = 0;
  // By the region that has it as its first column, and as its first row.
  std::array<absl::flat_hash_map<RegionId, uint64_t>, 2> edges_;
};

// Only where it differs from the base's region, whose damage is the base's. One that was never baked is
// sound.
absl::Status ExamineDerived(const TerrainView& view, const RegionId& id) {
  VIC_ASSIGN_OR_RETURN(const std::optional<RecordPtr> record, view.ResolveQuickly(id));
  VIC_ASSIGN_OR_RETURN(const RecordPtr original, view.base().ReadRecord(id));
  for (int layer = 0; record && *record != nullptr && layer < (*record)->layers_size(); ++layer) {
    for (int strip = 0; strip < StripCount(view.grid().region_size); ++strip) {
      const ContentHash hash = PayloadOf((*record)->layers(layer), strip);
      if (original == nullptr || PayloadOf(original->layers(layer), strip) != hash)
        VIC_RETURN_IF_ERROR(view.base().payloads()(hash).status());
    }
  }
  return absl::OkStatus();
}

absl::Status DeriveAgain(World& world, const std::string& overlay, const RegionId& id) {
  const std::lock_guard lock(world.write_mutex());
  VIC_ASSIGN_OR_RETURN(const std::shared_ptr<const View> view, world.ViewToRead(overlay));
  VIC_RETURN_IF_ERROR(view->cache->Drop(id));
  VIC_RETURN_IF_ERROR(view->terrain->Resolve(id).status());
  VIC_RETURN_IF_ERROR(view->cache->Save());
  // Games that could not load it start over, and so try again.
  return world.Commit({.edits = view->edits});
}

void VisitDerived(const Checking& check, const View& view, const RegionId& id) {
  const TerrainView& terrain = *view.terrain;
  if (!terrain.grid().Contains(id) || !terrain.Touches(id) || !check.pace.Check().ok()) return;
  for (int quadrant = 0; quadrant < 4 && id.level > 0; ++quadrant)
    VisitDerived(check, view, id.Child(quadrant));
  const std::string& overlay = view.edits.overlay;
  check.findings.Note(ExamineDerived(terrain, id), ItemName(id.key()), overlay,
                      [&] { return DeriveAgain(check.world, overlay, id); });
}

}  // namespace

void CheckBaseTerrain(const Checking& check) {
  if (const auto& terrain = check.moment.base->terrain) BaseCheck(check, terrain->base()).Run();
}

void CheckOverlayTerrain(const Checking& check, const View& view) {
  if (view.terrain == nullptr) return;
  for (const RegionId& id : TopRegions(view.terrain->grid())) VisitDerived(check, view, id);
}

}  // namespace vicinity
