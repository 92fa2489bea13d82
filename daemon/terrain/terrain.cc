#include "daemon/terrain/terrain.h"

#include "absl/strings/str_cat.h"
#include "daemon/store/keys.h"
#include "proto/status_macros.h"

namespace vicinity {

StoredTerrain::StoredTerrain(Store& store, store::TerrainRecord record)
    : record_(std::move(record)),
      format_(record_.terrain()),
      snapshot_(store.TakeSnapshot()),
      payloads_([&store](const ContentHash& hash) { return store.GetPayload(hash); }) {}

absl::StatusOr<RecordPtr> StoredTerrain::ReadRecord(const RegionId& id) const {
  if (!grid().Contains(id)) return RecordPtr();
  return ParseRecord(format_, id, snapshot_->Get(RegionKey(record_.generation(), id)));
}

absl::StatusOr<Plane> StoredTerrain::ReadSamples(size_t layer, const Rect& rect) const {
  Plane plane(format_.layers[layer], rect);
  const Rect regions = RegionsHolding(grid(), 0, rect);
  // From the high end, so that a region of which only the closing edge is wanted can be skipped if the next
  // one has supplied that.
  std::vector<bool> found_below(regions.x.size());
  for (int64_t z = regions.z.last; z >= regions.z.first; --z) {
    bool found_right = false;
    for (int64_t x = regions.x.last; x >= regions.x.first; --x) {
      const RegionId id = RegionAt(0, x, z);
      const Rect span = SpanOf(grid(), id);
      const bool supplied = (found_right && rect.x.first == span.x.last) ||
                            (found_below[x - regions.x.first] && rect.z.first == span.z.last);
      VIC_ASSIGN_OR_RETURN(const RecordPtr record, ReadRecord(id));
      found_right = found_below[x - regions.x.first] = record != nullptr;
      for (int strip = 0; record != nullptr && !supplied && strip < StripCount(grid().region_size); ++strip) {
        const Range rows = StripRows(grid().region_size, strip);
        const Rect held = {span.x, {span.z.first + rows.first, span.z.first + rows.last}};
        if (held.Intersect(rect).empty()) continue;
        Plane decoded(format_.layers[layer], held);
        VIC_RETURN_IF_ERROR(DecodeStripOf(format_, *record, layer, strip, payloads_, decoded.bytes.data()));
        plane.CopyFrom(decoded);
      }
    }
  }
  return plane;
}

absl::StatusOr<RecordPtr> ParseRecord(const RegionFormat& format, const RegionId& id,
                                      const absl::StatusOr<std::optional<std::string>>& bytes) {
  VIC_RETURN_IF_ERROR(bytes.status());
  if (!bytes->has_value()) return RecordPtr();
  auto record = std::make_shared<store::RegionRecord>();
  if (!record->ParseFromString(**bytes) || !format.Fits(*record, id))
    return absl::DataLossError(absl::StrCat("The record of ", ItemName(id.key()), " is damaged."));
  return RecordPtr(std::move(record));
}

uint64_t CountHoles(const Grid& grid, uint64_t ground) {
  uint64_t samples = 0;
  if (__builtin_mul_overflow(grid.size[0], grid.size[1], &samples)) samples = UINT64_MAX;
  return samples - ground;
}

}  // namespace vicinity
