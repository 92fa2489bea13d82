#include "daemon/world/terrain.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "daemon/store/keys.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "proto/strip_codec.h"

namespace vicinity {

StoredTerrain::StoredTerrain(Store& store, store::TerrainRecord record)
    : store_(store),
      record_(std::move(record)),
      grid_(FromProto(record_.terrain().grid())),
      layers_(FromProto(record_.terrain().layers())) {}

Lookup StoredTerrain::Describe(const RegionId& id, std::span<const uint32_t> layers) const {
  VIC_ASSIGN_OR_RETURN(const std::optional<store::RegionRecord> record, ReadRecord(id));
  if (!record) return DescriptionPtr();
  auto description = std::make_shared<Description>();
  std::string strips;
  for (const uint32_t layer : layers) {
    strips += record->strips(static_cast<int>(layer));
    description->bytes += SampleBytes(layers_[layer].type) * grid_.side() * grid_.side();
  }
  description->header = record->header().SerializeAsString();
  description->parts = SplitHashes(strips);
  description->revision = Hash64(strips + description->header);
  return DescriptionPtr(std::move(description));
}

absl::StatusOr<std::optional<RegionSamples>> StoredTerrain::ReadRegion(const RegionId& id) const {
  VIC_ASSIGN_OR_RETURN(const std::optional<store::RegionRecord> record, ReadRecord(id));
  if (!record) return std::nullopt;
  RegionSamples region(grid_, layers_);
  region.min_height = record->header().min_height();
  region.max_height = record->header().max_height();
  region.error = record->header().error();
  std::vector<std::byte> scratch;
  for (int layer = 0; layer < record->strips_size(); ++layer) {
    std::byte* rows = region.layers[layer].data();
    for (int strip = 0; const ContentHash& hash : SplitHashes(record->strips(layer))) {
      const StripShape shape = ShapeOfStrip(grid_.region_size, strip++, SampleBytes(layers_[layer].type));
      scratch.resize(StripScratchBytes(shape));
      VIC_ASSIGN_OR_RETURN(const std::string encoded, store_.GetPayload(hash));
      VIC_RETURN_IF_ERROR(DecodeStrip(encoded, shape, rows, shape.row_bytes(), scratch));
      rows += shape.bytes();
    }
  }
  return region;
}

absl::StatusOr<uint64_t> StoredTerrain::StageRegion(const RegionId& id, const RegionSamples& region) const {
  store::RegionRecord record;
  record.mutable_header()->set_min_height(region.min_height);
  record.mutable_header()->set_max_height(region.max_height);
  record.mutable_header()->set_error(region.error);
  uint64_t stored_bytes = 0;
  for (size_t layer = 0; layer < layers_.size(); ++layer) {
    std::string& hashes = *record.add_strips();
    const std::byte* rows = region.layers[layer].data();
    for (int strip = 0; strip < StripCount(grid_.region_size); ++strip) {
      const StripShape shape = ShapeOfStrip(grid_.region_size, strip, SampleBytes(layers_[layer].type));
      const std::string encoded = EncodeStrip(rows, shape);
      const ContentHash hash = HashContent(encoded);
      VIC_RETURN_IF_ERROR(store_.StagePayload(hash, encoded));
      hashes += AsBytes(hash);
      stored_bytes += encoded.size();
      rows += shape.bytes();
    }
  }
  VIC_RETURN_IF_ERROR(
      store_.StageRecord(RegionKey(kBaseOverlay, record_.generation(), id), record.SerializeAsString()));
  return stored_bytes;
}

absl::StatusOr<std::optional<store::RegionRecord>> StoredTerrain::ReadRecord(const RegionId& id) const {
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> bytes,
                       store_.GetRecord(RegionKey(kBaseOverlay, record_.generation(), id)));
  if (!bytes) return std::nullopt;
  store::RegionRecord record;
  const auto whole = [&](const std::string& hashes) {
    return hashes.size() == StripCount(grid_.region_size) * sizeof(ContentHash);
  };
  if (!record.ParseFromString(*bytes) || record.strips_size() != static_cast<int>(layers_.size()) ||
      !std::all_of(record.strips().begin(), record.strips().end(), whole)) {
    return absl::DataLossError(absl::StrCat("The record of ", ItemName(id.key()), " is damaged."));
  }
  return record;
}

}  // namespace vicinity
