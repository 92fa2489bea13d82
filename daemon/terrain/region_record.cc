#include "daemon/terrain/region_record.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "daemon/bake/pyramid.h"
#include "proto/convert.h"
#include "proto/rect.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

constexpr int kZones = 9;

uint64_t HashSamples(const store::RegionRecord& record) {
  std::string bytes = record.header().SerializeAsString();
  for (const store::LayerRecord& layer : record.layers())
    bytes += AsBytes(std::span(layer.sample_hashes().data(), layer.sample_hashes_size()));
  return std::max<uint64_t>(1, Hash64(bytes));
}

std::vector<LayerSpec> SpecsOf(const RegionFormat& format, std::span<const uint32_t> layers) {
  std::vector<LayerSpec> specs;
  for (const uint32_t layer : layers) specs.push_back(format.layers[layer]);
  return specs;
}

}  // namespace

RegionFormat::RegionFormat(const v1::Terrain& terrain)
    : grid(FromProto(terrain.grid())), layers(FromProto(terrain.layers())) {}

bool RegionFormat::Fits(const store::RegionRecord& record, const RegionId& id) const {
  const int strips = StripCount(grid.region_size);
  const auto whole = [&](const store::LayerRecord& layer) {
    return layer.payloads().size() == strips * sizeof(ContentHash) && layer.payload_sizes_size() == strips &&
           layer.sample_hashes_size() == strips;
  };
  return record.layers_size() == std::ssize(layers) && record.ground_size() == (id.level == 0 ? kZones : 0) &&
         std::all_of(record.layers().begin(), record.layers().end(), whole);
}

std::optional<size_t> RegionFormat::IndexOf(const LayerSpec& layer) const {
  const auto found = std::ranges::find(layers, layer);
  return found != layers.end() ? std::optional<size_t>(found - layers.begin()) : std::nullopt;
}

ContentHash PayloadOf(const store::LayerRecord& layer, int strip) {
  ContentHash hash;
  layer.payloads().copy(hash.data(), hash.size(), strip * hash.size());
  return hash;
}

uint64_t RevisionOf(const RecordPtr& record) { return record != nullptr ? HashSamples(*record) : 0; }

DescriptionPtr Describe(const RegionFormat& format, const RecordPtr& record,
                        std::span<const uint32_t> layers) {
  if (record == nullptr) return nullptr;
  auto description = std::make_shared<Description>();
  std::string payloads;
  for (const uint32_t layer : layers) {
    payloads += record->layers(static_cast<int>(layer)).payloads();
    description->bytes += SampleBytes(format.layers[layer].type) * format.grid.side() * format.grid.side();
  }
  description->header = record->header().SerializeAsString();
  description->parts = SplitHashes(payloads);
  description->revision = RevisionOf(record);
  return description;
}

absl::Status DecodeStripOf(const RegionFormat& format, const store::RegionRecord& record, size_t layer,
                           int strip, const PayloadReader& read, std::byte* rows) {
  const StripShape shape = format.Shape(layer, strip);
  const auto scratch = std::make_unique_for_overwrite<std::byte[]>(StripScratchBytes(shape));
  VIC_ASSIGN_OR_RETURN(const std::string encoded,
                       read(PayloadOf(record.layers(static_cast<int>(layer)), strip)));
  return DecodeStrip(encoded, shape, rows, shape.row_bytes(), {scratch.get(), StripScratchBytes(shape)});
}

absl::StatusOr<RegionSamples> DecodeRegion(const RegionFormat& format, const store::RegionRecord& record,
                                           std::span<const uint32_t> layers, const PayloadReader& read) {
  RegionSamples region(format.grid, SpecsOf(format, layers));
  region.min_height = record.header().min_height();
  region.max_height = record.header().max_height();
  region.error = record.header().error();
  for (size_t i = 0; i < layers.size(); ++i) {
    std::byte* rows = region.layers[i].data();
    for (int strip = 0; strip < StripCount(format.grid.region_size); ++strip) {
      VIC_RETURN_IF_ERROR(DecodeStripOf(format, record, layers[i], strip, read, rows));
      rows += format.Shape(layers[i], strip).bytes();
    }
  }
  return region;
}

absl::StatusOr<std::optional<RegionSamples>> BakeFromRecords(const RegionFormat& format, const RegionId& id,
                                                             const std::array<RecordPtr, 4>& children,
                                                             std::span<const uint32_t> layers,
                                                             const PayloadReader& read) {
  const auto decode = [&](const RegionId& child) -> absl::StatusOr<std::optional<RegionSamples>> {
    const RecordPtr& record = children[(child.x & 1) | (child.z & 1) << 1];
    if (record == nullptr) return std::nullopt;
    VIC_ASSIGN_OR_RETURN(RegionSamples samples, DecodeRegion(format, *record, layers, read));
    return samples;
  };
  return BakeRegion(format.grid, SpecsOf(format, layers), id, decode);
}

absl::StatusOr<store::LayerRecord> EncodeLayer(const RegionFormat& format, size_t layer,
                                               const std::byte* samples,
                                               std::span<const store::LayerRecord* const> likes,
                                               const StripSink& sink) {
  store::LayerRecord record;
  for (int strip = 0; strip < StripCount(format.grid.region_size); ++strip) {
    const StripShape shape = format.Shape(layer, strip);
    const uint64_t sample_hash = Hash64(AsBytes(std::span(samples, shape.bytes())));
    record.add_sample_hashes(sample_hash);
    size_t like = 0;
    while (like < likes.size() &&
           (likes[like] == nullptr || likes[like]->sample_hashes(strip) != sample_hash ||
            !sink.reuse(like, PayloadOf(*likes[like], strip)))) {
      ++like;
    }
    if (like < likes.size()) {
      *record.mutable_payloads() += AsBytes(PayloadOf(*likes[like], strip));
      record.add_payload_sizes(likes[like]->payload_sizes(strip));
    } else {
      std::string encoded = EncodeStrip(samples, shape, sink.effort);
      const ContentHash hash = HashContent(encoded);
      *record.mutable_payloads() += AsBytes(hash);
      record.add_payload_sizes(encoded.size());
      VIC_RETURN_IF_ERROR(sink.add(hash, std::move(encoded)));
    }
    samples += shape.bytes();
  }
  return record;
}

void FinishFinest(const Grid& grid, const float* heights, store::RegionRecord& record) {
  const int last = grid.region_size;
  std::array<uint32_t, kZones> ground{};
  float low = INFINITY;
  float high = -INFINITY;
  for (int z = 0; z <= last; ++z, heights += grid.side()) {
    uint32_t in_row = 0;
    for (int x = 0; x <= last; ++x) {
      // Written so that a NaN loses.
      low = heights[x] < low ? heights[x] : low;
      high = heights[x] > high ? heights[x] : high;
      in_row += std::isnan(heights[x]) ? 0 : 1;
    }
    const uint32_t left = std::isnan(heights[0]) ? 0 : 1;
    const uint32_t right = std::isnan(heights[last]) ? 0 : 1;
    uint32_t* zones = &ground[z == 0 ? 0 : z == last ? 6 : 3];
    zones[0] += left;
    zones[1] += in_row - left - right;
    zones[2] += right;
  }
  record.mutable_header()->set_min_height(low <= high ? low : NAN);
  record.mutable_header()->set_max_height(low <= high ? high : NAN);
  record.mutable_ground()->Assign(ground.begin(), ground.end());
  record.set_lineage(HashSamples(record));
}

Footprint FootprintOf(const Grid& grid, const RegionId& id) {
  const Rect span = SpanOf(grid, id);
  const Rect data = DataOf(grid).Intersect(span);
  // An edge that the level's step lands on moves no sample, so it is as good as none.
  const auto cut = [&](int64_t edge, int64_t none) {
    return edge % (int64_t{1} << id.level) == 0 ? none : edge;
  };
  return {cut(data.x.first, span.x.first), cut(data.x.last, span.x.last), cut(data.z.first, span.z.first),
          cut(data.z.last, span.z.last)};
}

uint64_t CoarseLineage(const Grid& grid, const RegionId& id, const std::array<RecordPtr, 4>& children) {
  const Footprint footprint = FootprintOf(grid, id);
  std::vector<uint64_t> words(footprint.begin(), footprint.end());
  words.push_back(kBakerVersion);
  for (const RecordPtr& child : children) words.push_back(child != nullptr ? child->lineage() : 0);
  return Hash64(AsBytes(std::span(words)));
}

void FinishCoarse(const RegionSamples& samples, uint64_t lineage, store::RegionRecord& record) {
  record.mutable_header()->set_min_height(samples.min_height);
  record.mutable_header()->set_max_height(samples.max_height);
  record.mutable_header()->set_error(samples.error);
  record.set_lineage(lineage);
}

uint64_t OwnGround(const RegionId& id, const uint32_t* ground,
                   absl::FunctionRef<bool(const RegionId&)> exists) {
  // Of the regions that hold a sample, it counts for the last by z and then x.
  const auto has = [&](int dx, int dz) { return exists({0, id.x + dx, id.z + dz}); };
  const bool right = has(1, 0);
  const bool below = has(0, 1);
  const std::array<bool, kZones> taken = {
      false, false, right, false, false, right, below || has(-1, 1), below, right || below || has(1, 1)};
  uint64_t count = 0;
  for (int zone = 0; zone < kZones; ++zone) count += taken[zone] ? 0 : ground[zone];
  return count;
}

}  // namespace vicinity
