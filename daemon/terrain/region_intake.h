#pragma once

#include <memory>
#include <string_view>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "daemon/terrain/region_record.h"

namespace vicinity {

// Puts the level-0 regions of an import together from its messages, and checks them. One thread. After any
// error, destroy it.
class RegionIntake {
 public:
  // `format` must outlive it.
  explicit RegionIntake(const RegionFormat& format) : format_(format) {}

  // As RegionRows in edit.proto describes. Returns the region if that makes it whole, and else null.
  absl::StatusOr<std::shared_ptr<RegionSamples>> Add(const RegionId& id, std::string_view samples);
  // Fails if a region is not whole.
  absl::Status Finish() const;

 private:
  // Clears what lies past the edge of the data.
  absl::Status Tidy(RegionSamples& region) const;
  absl::Status CheckEdges(const RegionSamples& region);

  const RegionFormat& format_;

  // The region that is arriving.
  RegionId id_;
  std::shared_ptr<RegionSamples> region_;
  size_t layer_ = 0;
  size_t offset_ = 0;

  absl::flat_hash_set<RegionId> begun_;
  // The hashes of edges whose second region has not come yet, by axis and the region on their high side.
  absl::flat_hash_map<std::tuple<int, int32_t, int32_t>, uint64_t> open_edges_;
};

}  // namespace vicinity
