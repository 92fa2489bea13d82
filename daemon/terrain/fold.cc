#include "daemon/terrain/fold.h"

#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/overlay_name.h"
#include "daemon/store/keys.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

constexpr size_t kConflictsNamed = 8;

using Records = std::map<RegionId, RecordPtr>;

absl::Status StorePayloads(Store& store, const store::RegionRecord& record, const RecordPtr& original) {
  Batch batch;
  for (int layer = 0; layer < record.layers_size(); ++layer) {
    for (int strip = 0; strip < record.layers(layer).payload_sizes_size(); ++strip) {
      const ContentHash hash = PayloadOf(record.layers(layer), strip);
      if (original != nullptr && PayloadOf(original->layers(layer), strip) == hash) continue;
      VIC_ASSIGN_OR_RETURN(std::string bytes, store.GetPayload(hash));
      batch.PutPayload(hash, std::make_shared<const std::string>(std::move(bytes)));
    }
  }
  return store.Write(batch, Store::Durability::kLazy);
}

// Adds the regions at and under `id` that differ from the base's, and stores their payloads.
absl::Status Gather(const TerrainView& view, Store& store, const RegionId& id, Records& changed) {
  if (!view.grid().Contains(id) || !view.Touches(id)) return absl::OkStatus();
  for (int quadrant = 0; quadrant < 4 && id.level > 0; ++quadrant)
    VIC_RETURN_IF_ERROR(Gather(view, store, id.Child(quadrant), changed));
  VIC_ASSIGN_OR_RETURN(const RecordPtr record, view.Resolve(id));
  VIC_ASSIGN_OR_RETURN(const RecordPtr original, view.base().ReadRecord(id));
  if (RevisionOf(record) == RevisionOf(original) &&
      (record == nullptr || record->lineage() == original->lineage()))
    return absl::OkStatus();
  changed[id] = record;
  return record != nullptr ? StorePayloads(store, *record, original) : absl::OkStatus();
}

// Which region a shared sample counts for depends on which exist, so the neighbours are counted again too.
absl::StatusOr<uint64_t> RecountGround(const StoredTerrain& base, const Records& changed) {
  Records before;
  std::set<RegionId> recounted;
  for (const auto& [id, record] : changed) {
    for (int dz = -2; dz <= 2 && id.level == 0; ++dz) {
      for (int dx = -2; dx <= 2; ++dx) {
        const RegionId near = {0, id.x + dx, id.z + dz};
        if (std::abs(dx) < 2 && std::abs(dz) < 2) recounted.insert(near);
        if (before.contains(near)) continue;
        VIC_ASSIGN_OR_RETURN(before[near], base.ReadRecord(near));
      }
    }
  }
  Records after = before;
  for (const auto& [id, record] : changed) after[id] = record;
  const auto count = [&](const Records& records) {
    uint64_t ground = 0;
    for (const RegionId& id : recounted) {
      if (records.at(id) == nullptr) continue;
      ground += OwnGround(id, records.at(id)->ground().data(),
                          [&](const RegionId& other) { return records.at(other) != nullptr; });
    }
    return ground;
  };
  // Holes and ground are each what the other leaves.
  return CountHoles(base.grid(), base.record().terrain().holes()) - count(before) + count(after);
}

struct Conflict {
  uint64_t samples = 0;
  glm::i64vec2 first{0, 0};
};

}  // namespace

std::vector<RegionId> TopRegions(const Grid& grid) {
  const int level = grid.LevelCount() - 1;
  std::vector<RegionId> ids;
  for (int64_t z = grid.Regions(1, level).first; z <= grid.Regions(1, level).last; ++z) {
    for (int64_t x = grid.Regions(0, level).first; x <= grid.Regions(0, level).last; ++x)
      ids.push_back(RegionAt(level, x, z));
  }
  return ids;
}

absl::Status CheckConflicts(const TerrainView& view) {
  const Grid& grid = view.grid();
  const Rect data = DataOf(grid);
  std::map<std::pair<RegionId, std::string>, Conflict> conflicts;
  std::map<std::string, uint64_t> placeless;
  const Edits& edits = view.edits();
  VIC_RETURN_IF_ERROR(
      edits.patches.ForEach(edits.patches.bounds(), [&](const PatchIndex::Entry& entry) -> absl::Status {
        const std::optional<size_t> layer = view.format().IndexOf(entry.layer);
        const Rect placed = layer ? entry.bounds.Intersect(data) : Rect{};
        VIC_ASSIGN_OR_RETURN(const Patch patch, edits.Read(entry));
        VIC_ASSIGN_OR_RETURN(const Plane base, view.base().ReadSamples(layer.value_or(0), placed));
        const uint64_t unplaced = patch.CountChangedOutside(placed);
        patch.ForEachEdited(placed, [&](int64_t x, int64_t z) {
          const auto same = [&](const Plane& plane) {
            return std::memcmp(plane.At(x, z), base.At(x, z), base.sample_bytes) == 0;
          };
          if (same(patch.originals) || same(patch.samples)) return;
          const Rect regions = RegionsHolding(grid, 0, {{x, x}, {z, z}});
          Conflict& conflict = conflicts[{RegionAt(0, regions.x.last, regions.z.last), entry.layer.name}];
          if (conflict.samples++ == 0) conflict.first = {x, z};
        });
        if (unplaced > 0) placeless[entry.layer.name] += unplaced;
        return absl::OkStatus();
      }));

  const auto samples_of = [](uint64_t count, const std::string& layer) {
    return absl::StrCat(count, count == 1 ? " sample" : " samples", " of ", layer);
  };
  std::vector<std::string> named;
  for (const auto& [place, conflict] : conflicts) {
    const glm::dvec2 world = grid.origin + glm::dvec2(conflict.first) * grid.spacing;
    named.push_back(absl::StrFormat("%s, %s, the first at x %.10g, z %.10g", ItemName(place.first.key()),
                                    samples_of(conflict.samples, place.second), world.x, world.y));
  }
  for (const auto& [layer, count] : placeless)
    named.push_back(absl::StrCat(samples_of(count, layer), " for which the terrain no longer has a place"));
  if (named.empty()) return absl::OkStatus();
  if (const size_t all = named.size(); all > kConflictsNamed + 1) {
    named.resize(kConflictsNamed);
    named.push_back(absl::StrCat("and ", all - kConflictsNamed, " more"));
  }
  return absl::AbortedError(
      absl::StrCat("The edits of ", OverlayName(edits.overlay), " conflict with newer changes to the base: ",
                   absl::StrJoin(named, "; "), ". Force the commit (--force) to let the overlay win."));
}

absl::StatusOr<Fold> FoldIntoBase(const TerrainView& view, Store& store, Batch& batch) {
  Fold fold = {view.base().record()};
  v1::Terrain& terrain = *fold.record.mutable_terrain();
  terrain = view.terrain();
  terrain.set_min_height(NAN);
  terrain.set_max_height(NAN);
  Records changed;
  for (const RegionId& id : TopRegions(view.grid())) {
    VIC_RETURN_IF_ERROR(Gather(view, store, id, changed));
    VIC_ASSIGN_OR_RETURN(const RecordPtr top, view.Resolve(id));
    if (top == nullptr) continue;
    terrain.set_min_height(std::fmin(terrain.min_height(), top->header().min_height()));
    terrain.set_max_height(std::fmax(terrain.max_height(), top->header().max_height()));
  }
  VIC_ASSIGN_OR_RETURN(const uint64_t ground, RecountGround(view.base(), changed));
  terrain.set_holes(CountHoles(view.grid(), ground));

  for (const auto& [id, record] : changed) {
    std::string key = RegionKey(fold.record.generation(), id);
    record != nullptr ? batch.Put(std::move(key), record->SerializeAsString()) : batch.Delete(std::move(key));
    if (id.level == 0) fold.changed.push_back(id);
  }
  if (!changed.empty() || view.grid() != view.base().grid()) {
    terrain.set_edited(true);
    fold.record.set_commits(fold.record.commits() + 1);
  }
  return fold;
}

absl::Status BakeAll(const TerrainView& view, const TerrainView::Cancelled& cancelled) {
  for (const RegionId& id : TopRegions(view.grid()))
    VIC_RETURN_IF_ERROR(view.Resolve(id, cancelled).status());
  return absl::OkStatus();
}

}  // namespace vicinity
