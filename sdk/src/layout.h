#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "proto/grid.h"
#include "proto/strip_codec.h"
#include "sdk/src/host.h"

namespace vicinity::v1 {
class Terrain;
}

namespace vicinity::sdk {

// A terrain as one client holds it: its grid, and where each chosen layer lies in a buffer. Constant.
struct Layout {
  // Where one part of a region goes.
  struct Part {
    uint32_t layer;
    Range rows;
    StripShape shape;
    size_t offset;
    size_t pitch;
  };

  // `terrain` must be valid.
  Layout(const v1::Terrain& terrain, const Host& host);

  uint32_t part_count() const { return info.layer_count * StripCount(grid.region_size); }
  Part PartAt(uint32_t index) const;
  // Whether a region that was loaded under one is still laid out, and placed, rightly under the other. The
  // extent may differ.
  bool Matches(const Layout& other) const;

  Grid grid;
  vic_terrain info{};
  std::vector<uint32_t> chosen;  // For each of `info.layers`, its index in the terrain.
  const vic_layer* height_layer = nullptr;
  uint64_t item_bytes = 0;  // A region's size by the daemon's count, which leaves padding out.
  absl::Status missing;     // Names the layers that the client asked for in vain.

  Layout(const Layout&) = delete;
  Layout& operator=(const Layout&) = delete;
};

// A revision of a region, in its buffer. The SDK's threads own it; the game reads it from the poll that
// brings it until it hands back the notice that retires it.
struct RegionData {
  RegionId id;
  uint32_t slot = 0;
  std::byte* buffer = nullptr;
  std::shared_ptr<const Layout> layout;
  uint64_t revision = 0;
  float min_height = 0;
  float max_height = 0;
  float error = 0;
  uint64_t serial = 0;  // Of the notice that brings it.
};

}  // namespace vicinity::sdk
