#include "daemon/terrain/terrain_draft.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "daemon/store/keys.h"
#include "proto/convert_edit.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity {
namespace {

// One bit pattern, so that equal ground has equal hashes.
constexpr float kHole = NAN;
constexpr uint32_t kZero = 0;

absl::Status CheckSizes(const v1::WriteSamples& write, const LayerSpec& layer, const Rect& rect) {
  const v1::Samples& samples = write.samples();
  const auto type = static_cast<int>(samples.layer().type());
  if (type != 0 && type != static_cast<int>(layer.type)) {
    return absl::InvalidArgumentError(absl::StrCat("Layer \"", layer.name, "\" holds ",
                                                   SampleTypeName(layer.type), " samples, and the edit has ",
                                                   SampleTypeName(static_cast<SampleType>(type)), "."));
  }
  const auto holds = [&](const std::string& bytes, int64_t each) {
    const int64_t row = rect.x.size() * each;
    return row > 0 && std::ssize(bytes) % row == 0 && std::ssize(bytes) / row == rect.z.size();
  };
  if (holds(samples.data(), SampleBytes(layer.type)) && (write.mask().empty() || holds(write.mask(), 1)))
    return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "The edit has %d bytes of samples and %d of mask, which do not make %d x %d %s samples.",
      samples.data().size(), write.mask().size(), rect.x.size(), rect.z.size(), SampleTypeName(layer.type)));
}

}  // namespace

absl::Status TerrainDraft::Write(const v1::WriteSamples& write) {
  VIC_ASSIGN_OR_RETURN(const size_t layer, FindLayer(view_->format(), write.samples().layer().name()));
  VIC_ASSIGN_OR_RETURN(const Rect rect, FromProto(write.samples().rectangle()));
  VIC_RETURN_IF_ERROR(CheckSizes(write, view_->format().layers[layer], rect));
  const Rect data = DataOf(view_->grid());
  if (rect.Intersect(data).empty()) {
    outside_.Update(absl::OutOfRangeError(absl::StrFormat(
        "The edit at sample %d, %d lies outside the terrain, whose samples run from %d, %d to %d, %d. Add a "
        "region there first.",
        rect.x.first, rect.z.first, data.x.first, data.z.first, data.x.last, data.z.last)));
    return absl::OkStatus();
  }

  const size_t sample_bytes = SampleBytes(view_->format().layers[layer].type);
  absl::Status invalid;
  VIC_RETURN_IF_ERROR(WriteTiles(layer, rect.Intersect(data), [&](int64_t x, int64_t z) -> const void* {
    const int64_t index = (z - rect.z.first) * rect.x.size() + x - rect.x.first;
    if (!write.mask().empty() && write.mask()[index] == 0) return nullptr;
    const void* sample = &write.samples().data()[index * sample_bytes];
    if (layer != 0) return sample;
    float height = 0;
    std::memcpy(&height, sample, sizeof(height));
    if (std::isinf(height) && invalid.ok()) {
      invalid = absl::InvalidArgumentError(
          absl::StrFormat("The height for sample %d, %d is infinite. Use NaN for a hole.", x, z));
    }
    return std::isnan(height) ? &kHole : sample;
  }));
  return invalid;
}

absl::Status TerrainDraft::Add(const v1::AddRegion& add) {
  const RegionId id = {0, add.x(), add.z()};
  const float height = add.height();
  if (!std::isfinite(height))
    return absl::InvalidArgumentError(absl::StrCat("The height for ", ItemName(id.key()), " is not finite."));
  const Rect span = SpanOf(view_->grid(), id);
  VIC_RETURN_IF_ERROR(Extend(view_->grid(), span).Validate());
  VIC_ASSIGN_OR_RETURN(const bool exists, Exists(id));
  VIC_ASSIGN_OR_RETURN(Plane heights, view_->ReadSamples(0, span));
  const Rect kept = exists ? DataOf(view_->base().grid()) : Rect{};
  const auto fills = [&](int64_t x, int64_t z) {
    return std::isnan(heights.Height(x, z)) && !(kept.x.Contains(x) && kept.z.Contains(z));
  };
  bool any = false;
  for (int64_t z = span.z.first; z <= span.z.last && !any; ++z) {
    for (int64_t x = span.x.first; x <= span.x.last; ++x) any = any || fills(x, z);
  }
  if (!any) return absl::AlreadyExistsError(absl::StrCat("There is a ", ItemName(id.key()), " already."));

  Edits edits = view_->edits();
  edits.extent = edits.extent.Union(span);
  view_ = view_->Through(std::move(edits));
  for (size_t layer = 0; layer < view_->format().layers.size(); ++layer) {
    const void* sample = layer == 0 ? static_cast<const void*>(&height) : &kZero;
    VIC_RETURN_IF_ERROR(
        WriteTiles(layer, span, [&](int64_t x, int64_t z) { return fills(x, z) ? sample : nullptr; }));
  }
  return absl::OkStatus();
}

absl::Status TerrainDraft::Remove(const v1::RemoveRegion& remove) {
  const RegionId id = {0, remove.x(), remove.z()};
  VIC_ASSIGN_OR_RETURN(const bool exists, Exists(id));
  if (!exists) return absl::NotFoundError(absl::StrCat("There is no ", ItemName(id.key()), " to remove."));
  const Rect span = SpanOf(view_->grid(), id);
  std::vector<Rect> kept;
  for (int index = 0; index < 9; ++index) {
    const RegionId neighbour = {0, id.x + index % 3 - 1, id.z + index / 3 - 1};
    VIC_ASSIGN_OR_RETURN(const bool there, Exists(neighbour));
    if (there && neighbour != id) kept.push_back(SpanOf(view_->grid(), neighbour));
  }
  const Rect interior = span.Grown(-1);
  const Rect base = DataOf(view_->base().grid());
  const auto goes = [&](int64_t x, int64_t z) {
    const auto holds = [&](const Rect& rect) { return rect.x.Contains(x) && rect.z.Contains(z); };
    return holds(interior) || std::ranges::none_of(kept, holds);
  };
  const Rect data = span.Intersect(DataOf(view_->grid()));
  VIC_RETURN_IF_ERROR(
      WriteTiles(0, data, [&](int64_t x, int64_t z) { return goes(x, z) ? &kHole : nullptr; }));
  if (base.Intersect(data) == data) return absl::OkStatus();

  // Nothing may be left of it that a commit would have no place for.
  for (size_t layer = 1; layer < view_->format().layers.size(); ++layer) {
    VIC_RETURN_IF_ERROR(WriteTiles(layer, data, [&](int64_t x, int64_t z) {
      return goes(x, z) && !(base.x.Contains(x) && base.z.Contains(z)) ? &kZero : nullptr;
    }));
  }
  return ShrinkExtent();
}

absl::Status TerrainDraft::ShrinkExtent() {
  const Rect base = DataOf(view_->base().grid());
  const Rect data = DataOf(view_->grid());
  Edits edits = view_->edits();
  Rect ground;
  const auto add = [&](const PatchIndex::Entry& entry) -> absl::Status {
    if (entry.layer != view_->format().layers[0] || base.Intersect(entry.bounds) == entry.bounds)
      return absl::OkStatus();
    VIC_ASSIGN_OR_RETURN(Patch patch, edits.Read(entry));
    patch.ForEachEdited(data, [&](int64_t x, int64_t z) {
      if (!std::isnan(patch.samples.Height(x, z)) && !(base.x.Contains(x) && base.z.Contains(z)))
        ground = ground.Union({{x, x}, {z, z}});
    });
    return absl::OkStatus();
  };
  VIC_RETURN_IF_ERROR(edits.patches.ForEach(data, add));
  const int64_t size = view_->grid().region_size;
  const auto whole_regions = [&](const Range& range) {
    return Range{range.first & -size, -(-range.last & -size)};
  };
  edits.extent = ground.empty() ? Rect{} : data.Intersect({whole_regions(ground.x), whole_regions(ground.z)});
  view_ = view_->Through(std::move(edits));
  return absl::OkStatus();
}

absl::Status TerrainDraft::WriteTiles(size_t layer, const Rect& rect, Source source) {
  const LayerSpec& spec = view_->format().layers[layer];
  const Rect tiles = TilesHolding(rect);
  std::vector<PatchIndex::Entry> entries;
  for (int64_t tile_z = tiles.z.first; tile_z <= tiles.z.last; ++tile_z) {
    const Rect band = SamplesOfTiles({tiles.x, {tile_z, tile_z}}).Intersect(rect);
    VIC_ASSIGN_OR_RETURN(const Plane originals, view_->base().ReadSamples(layer, band));
    for (int64_t tile_x = tiles.x.first; tile_x <= tiles.x.last; ++tile_x) {
      VIC_ASSIGN_OR_RETURN(Patch patch, ReadPatch(spec, tile_x, tile_z));
      const Rect part = patch.tile().Intersect(rect);
      bool changed = false;
      for (int64_t z = part.z.first; z <= part.z.last; ++z) {
        for (int64_t x = part.x.first; x <= part.x.last; ++x) {
          const void* sample = source(x, z);
          if (sample == nullptr) continue;
          std::memcpy(patch.samples.At(x, z), sample, originals.sample_bytes);
          if (!patch.Edited(x, z))
            std::memcpy(patch.originals.At(x, z), originals.At(x, z), originals.sample_bytes);
          patch.MarkEdited(x, z);
          changed = true;
        }
      }
      if (!changed) continue;
      patches_.insert_or_assign(PatchKey(view_->edits().overlay, tile_x, tile_z, spec),
                                entries.emplace_back(DraftOf(patch)));
    }
  }
  written_.push_back(rect);
  Edits edits = view_->edits();
  edits.patches = edits.patches.With(std::move(entries));
  view_ = view_->Through(std::move(edits));
  return absl::OkStatus();
}

absl::StatusOr<Patch> TerrainDraft::ReadPatch(const LayerSpec& layer, int64_t tile_x, int64_t tile_z) const {
  const PatchOutline blank = {layer, tile_x, tile_z};
  const PatchIndex::Entry* found = nullptr;
  VIC_RETURN_IF_ERROR(view_->edits().patches.ForEach(blank.tile(), [&](const PatchIndex::Entry& entry) {
    if (entry.layer == layer) found = &entry;
    return absl::OkStatus();
  }));
  return found != nullptr ? view_->edits().Read(*found) : Patch(blank);
}

absl::StatusOr<bool> TerrainDraft::Exists(const RegionId& id) const {
  VIC_ASSIGN_OR_RETURN(const RecordPtr record, view_->Resolve(id));
  return record != nullptr;
}

absl::StatusOr<size_t> FindLayer(const RegionFormat& format, const std::string& name) {
  const auto found = std::ranges::find(format.layers, name, &LayerSpec::name);
  if (found != format.layers.end()) return found - format.layers.begin();
  const auto append = [](std::string* names, const LayerSpec& layer) { *names += layer.name; };
  return absl::NotFoundError(absl::StrCat("The terrain has no layer \"", PlainText(name, 64),
                                          "\". It has: ", absl::StrJoin(format.layers, ", ", append), "."));
}

absl::Status CheckRevision(const TerrainView& view, const v1::RegionRevision& expected) {
  const RegionId id = {0, expected.x(), expected.z()};
  VIC_ASSIGN_OR_RETURN(const RecordPtr record, view.Resolve(id));
  if (RevisionOf(record) == expected.revision()) return absl::OkStatus();
  return absl::AbortedError(absl::StrFormat(
      "The edit expects %s at revision %x, and it has changed to %x. Make the edit again from "
      "the current samples.",
      ItemName(id.key()), expected.revision(), RevisionOf(record)));
}

}  // namespace vicinity
