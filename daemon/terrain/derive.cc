#include "daemon/terrain/derive.h"

#include "proto/status_macros.h"

namespace vicinity {
namespace {

constexpr int kInteriorZone = 4;

// Appends a layer to `record`, and to `derived` the payloads that the base's region does not have.
absl::Status AddLayer(const Derivation& derivation, const std::byte* samples, store::RegionRecord& record,
                      Derived& derived) {
  const int layer = record.layers_size();
  const auto hold = [&](const ContentHash& hash, std::string bytes) {
    derived.payloads.emplace_back(hash, derivation.store.Hold(hash, std::move(bytes)));
    return absl::OkStatus();
  };
  const auto reuse = [&](size_t like, const ContentHash& hash) {
    if (like == 0) return true;
    // An earlier result may be of a terrain with other layers, or may have been collected.
    absl::StatusOr<std::string> bytes = derivation.store.GetPayload(hash);
    const std::optional<StripShape> shape = ReadStripShape(bytes.ok() ? *bytes : std::string_view());
    return shape && shape->width == derivation.view.format().Shape(layer, 0).width &&
           shape->sample_bytes == derivation.view.format().Shape(layer, 0).sample_bytes &&
           hold(hash, *std::move(bytes)).ok();
  };
  const auto layer_of = [&](const RecordPtr& like) {
    return like != nullptr ? &like->layers(layer) : nullptr;
  };
  const std::array likes = {layer_of(derivation.original), layer_of(derivation.previous)};
  VIC_ASSIGN_OR_RETURN(*record.add_layers(), EncodeLayer(derivation.view.format(), layer, samples, likes,
                                                         {Effort::kQuickest, reuse, hold}));
  return absl::OkStatus();
}

absl::StatusOr<Plane> ReadOriginal(const Derivation& derivation, uint32_t layer) {
  const StoredTerrain& base = derivation.view.base();
  const Rect span = SpanOf(base.grid(), derivation.id);
  if (derivation.original == nullptr) return base.ReadSamples(layer, span);
  Plane plane(base.format().layers[layer], span);
  for (int strip = 0; strip < StripCount(base.grid().region_size); ++strip) {
    VIC_RETURN_IF_ERROR(DecodeStripOf(base.format(), *derivation.original, layer, strip, base.payloads(),
                                      plane.At(span.x.first, span.z.first + strip * kStripRows)));
  }
  return plane;
}

bool SameLayer(const RecordPtr& a, const RecordPtr& b, int layer) {
  if (a == nullptr || b == nullptr) return a == b;
  return std::ranges::equal(a->layers(layer).sample_hashes(), b->layers(layer).sample_hashes());
}

// The heights, without which there is no header, and the layers that may differ from the base's region.
absl::StatusOr<std::vector<uint32_t>> LayersToBake(const Derivation& derivation,
                                                   const std::array<RecordPtr, 4>& children) {
  const TerrainView& view = derivation.view;
  std::vector<bool> differs(
      view.format().layers.size(),
      derivation.original == nullptr ||
          FootprintOf(view.grid(), derivation.id) != FootprintOf(view.base().grid(), derivation.id));
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    VIC_ASSIGN_OR_RETURN(const RecordPtr original, view.base().ReadRecord(derivation.id.Child(quadrant)));
    for (int layer = 1; layer < std::ssize(differs); ++layer)
      differs[layer] = differs[layer] || !SameLayer(original, children[quadrant], layer);
  }
  std::vector<uint32_t> layers = {0};
  for (uint32_t layer = 1; layer < differs.size(); ++layer) {
    if (differs[layer]) layers.push_back(layer);
  }
  return layers;
}

}  // namespace

absl::StatusOr<Derived> ComposeFinest(const Derivation& derivation) {
  const TerrainView& view = derivation.view;
  const Rect span = SpanOf(view.grid(), derivation.id);
  const Rect data = span.Intersect(DataOf(view.grid()));
  const Rect interior = span.Grown(-1).Intersect(data);
  std::vector<std::vector<const PatchIndex::Entry*>> patches(view.format().layers.size());
  VIC_RETURN_IF_ERROR(view.edits().patches.ForEach(data, [&](const PatchIndex::Entry& entry) {
    if (const auto layer = view.format().IndexOf(entry.layer)) patches[*layer].push_back(&entry);
    return absl::OkStatus();
  }));

  Derived derived;
  auto record = std::make_shared<store::RegionRecord>();
  std::optional<Plane> heights;
  int64_t written_heights = 0;
  for (uint32_t layer = 0; layer < patches.size(); ++layer) {
    if (layer > 0 && patches[layer].empty() && derivation.original != nullptr) {
      *record->add_layers() = derivation.original->layers(static_cast<int>(layer));
      continue;
    }
    VIC_ASSIGN_OR_RETURN(Plane plane, ReadOriginal(derivation, layer));
    for (const PatchIndex::Entry* entry : patches[layer]) {
      VIC_ASSIGN_OR_RETURN(const Patch patch, view.edits().Read(*entry));
      patch.ApplyTo(plane, data);
      if (layer == 0) patch.ForEachEdited(interior, [&](int64_t, int64_t) { ++written_heights; });
    }
    VIC_RETURN_IF_ERROR(AddLayer(derivation, plane.bytes.data(), *record, derived));
    if (layer == 0) heights = std::move(plane);
  }
  FinishFinest(view.grid(), &heights->Height(span.x.first, span.z.first), *record);
  // The base's own part of the interior: an overlay that extends the terrain does not write past it.
  const int64_t original_heights = interior.Intersect(DataOf(view.base().grid())).area();
  const bool kept = derivation.original != nullptr && written_heights < original_heights;
  if (record->ground(kInteriorZone) == 0 && !kept) return Derived();
  derived.record = std::move(record);
  return derived;
}

absl::StatusOr<Derived> BakeCoarse(const Derivation& derivation, const std::array<RecordPtr, 4>& children) {
  const TerrainView& view = derivation.view;
  const uint64_t lineage = CoarseLineage(view.grid(), derivation.id, children);
  if (derivation.original != nullptr && derivation.original->lineage() == lineage)
    return Derived{.record = derivation.original};

  VIC_ASSIGN_OR_RETURN(const std::vector<uint32_t> layers, LayersToBake(derivation, children));
  VIC_ASSIGN_OR_RETURN(
      const std::optional<RegionSamples> samples,
      BakeFromRecords(view.format(), derivation.id, children, layers, view.base().payloads()));
  Derived derived;
  if (!samples) return derived;
  auto record = std::make_shared<store::RegionRecord>();
  for (size_t layer = 0, baked = 0; layer < view.format().layers.size(); ++layer) {
    if (baked < layers.size() && layers[baked] == layer) {
      VIC_RETURN_IF_ERROR(AddLayer(derivation, samples->layers[baked++].data(), *record, derived));
    } else {
      *record->add_layers() = derivation.original->layers(static_cast<int>(layer));
    }
  }
  FinishCoarse(*samples, lineage, *record);
  derived.record = std::move(record);
  return derived;
}

}  // namespace vicinity
