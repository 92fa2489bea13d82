#include "daemon/terrain/patch.h"

#include "proto/convert.h"
#include "proto/convert_edit.h"
#include "proto/hash.h"
#include "proto/status_macros.h"
#include "proto/strip_codec.h"

namespace vicinity {
namespace {

absl::StatusOr<PatchOutline> ReadOutline(std::string_view bytes, v1::Patch& message) {
  const bool parsed = message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
  const absl::StatusOr<LayerSpec> layer = FromProto(message.layer());
  const Range tiles = {-(kMaxSampleIndex >> kTileShift), kMaxSampleIndex >> kTileShift};
  PatchOutline outline = {layer.value_or(LayerSpec{}), message.x(), message.z()};
  if (message.mask().size() == sizeof(outline.mask))
    std::memcpy(outline.mask.data(), message.mask().data(), sizeof(outline.mask));
  if (parsed && layer.ok() && tiles.Contains(outline.x) && tiles.Contains(outline.z) && outline.Count() > 0)
    return outline;
  return absl::DataLossError("A patch of the overlay is damaged.");
}

StripShape ShapeOf(const Plane& plane) { return {kTileSize, kTileSize, plane.sample_bytes}; }

}  // namespace

absl::StatusOr<PatchOutline> PatchOutline::Parse(std::string_view bytes) {
  v1::Patch message;
  return ReadOutline(bytes, message);
}

Rect PatchOutline::Bounds() const {
  Rect bounds;
  const Rect whole = tile();
  for (int64_t row = 0; row < kTileSize; ++row) {
    if (mask[row] == 0) continue;
    bounds = bounds.Union(
        {{whole.x.first + std::countr_zero(mask[row]), whole.x.last - std::countl_zero(mask[row])},
         {whole.z.first + row, whole.z.first + row}});
  }
  return bounds;
}

uint32_t PatchOutline::Count() const {
  uint32_t count = 0;
  for (const uint64_t row : mask) count += std::popcount(row);
  return count;
}

Patch::Patch(const PatchOutline& outline)
    : PatchOutline(outline), samples({"", layer.type}, tile()), originals(samples) {}

absl::StatusOr<Patch> Patch::Parse(std::string_view bytes) {
  v1::Patch message;
  VIC_ASSIGN_OR_RETURN(const PatchOutline outline, ReadOutline(bytes, message));
  Patch patch(outline);
  const StripShape shape = ShapeOf(patch.samples);
  std::vector<std::byte> scratch(StripScratchBytes(shape));
  VIC_RETURN_IF_ERROR(
      DecodeStrip(message.samples(), shape, patch.samples.bytes.data(), shape.row_bytes(), scratch));
  VIC_RETURN_IF_ERROR(
      DecodeStrip(message.originals(), shape, patch.originals.bytes.data(), shape.row_bytes(), scratch));
  return patch;
}

std::string Patch::Serialize() const {
  v1::Patch message;
  *message.mutable_layer() = ToProto(layer);
  message.set_x(x);
  message.set_z(z);
  message.set_mask(mask.data(), sizeof(mask));
  message.set_samples(EncodeStrip(samples.bytes.data(), ShapeOf(samples), Effort::kQuickest));
  message.set_originals(EncodeStrip(originals.bytes.data(), ShapeOf(originals), Effort::kQuickest));
  return message.SerializeAsString();
}

uint32_t Patch::CountChangedOutside(const Rect& rect) const {
  uint32_t count = 0;
  ForEachEdited(tile(), [&](int64_t column, int64_t row) {
    if (rect.x.Contains(column) && rect.z.Contains(row)) return;
    if (std::memcmp(samples.At(column, row), originals.At(column, row), samples.sample_bytes) != 0) ++count;
  });
  return count;
}

void Patch::ApplyTo(Plane& plane, const Rect& rect) const {
  ForEachEdited(rect.Intersect(plane.rect), [&](int64_t column, int64_t row) {
    std::memcpy(plane.At(column, row), samples.At(column, row), samples.sample_bytes);
  });
}

}  // namespace vicinity
