#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "proto/grid.h"
#include "proto/layers.h"

namespace vicinity {

// A region, decoded.
struct RegionSamples {
  // Without ground, and zero in the other layers.
  RegionSamples(const Grid& grid, std::span<const LayerSpec> specs);

  float* heights() { return reinterpret_cast<float*>(layers[0].data()); }
  const float* heights() const { return reinterpret_cast<const float*>(layers[0].data()); }

  // Each is Grid::side() rows of as many samples.
  std::vector<std::vector<std::byte>> layers;
  // As in RegionHeader.
  float min_height;
  float max_height;
  float error = 0;
};

}  // namespace vicinity
