#pragma once

#include <memory>
#include <optional>

#include "daemon/store/store.h"
#include "daemon/terrain/plane.h"
#include "daemon/terrain/region_record.h"

namespace vicinity {

// The base terrain at one moment: its root record, and its regions in the store. Any thread.
class StoredTerrain {
 public:
  // The record's terrain must be valid, and `store` must outlive the result. It sees the store as it is now.
  StoredTerrain(Store& store, store::TerrainRecord record);

  const store::TerrainRecord& record() const { return record_; }
  const RegionFormat& format() const { return format_; }
  const Grid& grid() const { return format_.grid; }
  const PayloadReader& payloads() const { return payloads_; }

  absl::StatusOr<RecordPtr> ReadRecord(const RegionId& id) const;
  // Level 0 of one layer, from whichever regions hold it. Any rectangle.
  absl::StatusOr<Plane> ReadSamples(size_t layer, const Rect& rect) const;

 private:
  const store::TerrainRecord record_;
  const RegionFormat format_;
  const std::shared_ptr<const Snapshot> snapshot_;
  const PayloadReader payloads_;
};

// `bytes` is what the store has under the region's key.
absl::StatusOr<RecordPtr> ParseRecord(const RegionFormat& format, const RegionId& id,
                                      const absl::StatusOr<std::optional<std::string>>& bytes);

// Whether a sample's index means the same place in the world in both.
inline bool SamePlaces(const Grid& a, const Grid& b) {
  return a.origin == b.origin && a.spacing == b.spacing;
}

// The samples of a grid that are not among `ground`.
uint64_t CountHoles(const Grid& grid, uint64_t ground);

}  // namespace vicinity
