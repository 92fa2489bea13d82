#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/grid.h"
#include "proto/layers.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

// Fills level-0 region (x, z): one buffer for each layer, each of grid.side() rows of grid.side() samples.
// Samples past the edge of the data may be left as they are. Returns false to leave the region out.
using RegionFiller =
    std::function<absl::StatusOr<bool>(int32_t x, int32_t z, std::span<const std::span<std::byte>> layers)>;

// Lets a source that can only be read from start to end be read either way up.
enum class RowOrder { kLowZFirst, kHighZFirst };

struct UploadOptions {
  RowOrder order = RowOrder::kLowZFirst;
  // As in ImportTerrainStart.
  bool force = false;
  std::string source;
  std::optional<v1::Georeference> georeference;
};

// Replaces the terrain of the daemon at `address` through the Edit service, all or nothing. Asks for the
// regions row by row, each from low x, on the calling thread. An error from `fill` ends the import and is
// returned.
absl::StatusOr<v1::ImportTerrainResponse> UploadTerrain(const std::string& address, const Grid& grid,
                                                        const std::vector<LayerSpec>& layers,
                                                        const RegionFiller& fill,
                                                        const UploadOptions& options = {});

}  // namespace vicinity
