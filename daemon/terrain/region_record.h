// Between a region's samples and its record. Any thread.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "daemon/bake/region_samples.h"
#include "daemon/space/description.h"
#include "proto/strip_codec.h"
#include "vicinity/store/records.pb.h"

namespace vicinity {

// Null if there is no such region.
using RecordPtr = std::shared_ptr<const store::RegionRecord>;
using PayloadReader = std::function<absl::StatusOr<std::string>(const ContentHash&)>;

// What all regions of a terrain have in common.
struct RegionFormat {
  explicit RegionFormat(const v1::Terrain& terrain);

  // Whether a record from a disk has the layers and strips that the functions below rely on.
  bool Fits(const store::RegionRecord& record, const RegionId& id) const;
  // Empty if the terrain has no layer of that name and type.
  std::optional<size_t> IndexOf(const LayerSpec& layer) const;
  StripShape Shape(size_t layer, int strip) const {
    return ShapeOfStrip(grid.region_size, strip, SampleBytes(layers[layer].type));
  }

  Grid grid;
  std::vector<LayerSpec> layers;
};

// For hashing.
template <typename T, size_t kSize>
std::string_view AsBytes(std::span<T, kSize> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

ContentHash PayloadOf(const store::LayerRecord& layer, int strip);
// Depends on the samples and the header, and not on how they are encoded. 0 for no region, and only then.
uint64_t RevisionOf(const RecordPtr& record);
// The region as a client that chose `layers`, valid indices, sees it.
DescriptionPtr Describe(const RegionFormat& format, const RecordPtr& record,
                        std::span<const uint32_t> layers);

// ---- Reading

absl::Status DecodeStripOf(const RegionFormat& format, const store::RegionRecord& record, size_t layer,
                           int strip, const PayloadReader& read, std::byte* rows);
// The result has only `layers`, valid indices that start with 0, in their order.
absl::StatusOr<RegionSamples> DecodeRegion(const RegionFormat& format, const store::RegionRecord& record,
                                           std::span<const uint32_t> layers, const PayloadReader& read);

// BakeRegion() for those same layers.
absl::StatusOr<std::optional<RegionSamples>> BakeFromRecords(const RegionFormat& format, const RegionId& id,
                                                             const std::array<RecordPtr, 4>& children,
                                                             std::span<const uint32_t> layers,
                                                             const PayloadReader& read);

// ---- Writing

// Where strips come from and go while a layer is encoded.
struct StripSink {
  Effort effort = Effort::kSmallest;
  // Asked about a payload of a region that has the same rows in the same place, the `like`-th of those given.
  // True if it can stand for them, which spares the encoding.
  std::function<bool(size_t like, const ContentHash&)> reuse;
  std::function<absl::Status(const ContentHash&, std::string bytes)> add;
};

// `likes` are the same layer of regions of the same size. Any may be null.
absl::StatusOr<store::LayerRecord> EncodeLayer(const RegionFormat& format, size_t layer,
                                               const std::byte* samples,
                                               std::span<const store::LayerRecord* const> likes,
                                               const StripSink& sink);

// Sets the header, ground and lineage of a level-0 record that has its layers.
void FinishFinest(const Grid& grid, const float* heights, store::RegionRecord& record);

// Where the edge of the data changes the samples of a coarse region: see BakeRegion().
using Footprint = std::array<int64_t, 4>;
Footprint FootprintOf(const Grid& grid, const RegionId& id);
uint64_t CoarseLineage(const Grid& grid, const RegionId& id, const std::array<RecordPtr, 4>& children);
// Sets the header and lineage of a coarser record.
void FinishCoarse(const RegionSamples& samples, uint64_t lineage, store::RegionRecord& record);

// Of the samples in its record's `ground`, those that count for this level-0 region, so that the sum over a
// terrain has each once. `exists` is asked about its neighbours.
uint64_t OwnGround(const RegionId& id, const uint32_t* ground,
                   absl::FunctionRef<bool(const RegionId&)> exists);

}  // namespace vicinity
