// Fractal mountains for demos, tests and benchmarks.
#pragma once

#include <cstdint>
#include <vector>

#include "common/terrain_upload.h"
#include "proto/grid.h"
#include "proto/layers.h"

namespace vicinity {

// "height" float32, "control" uint32 and "color" rgba8. A control word holds a base texture id in bits 27 to
// 31, an overlay id in bits 22 to 26, and their blend in bits 14 to 21.
std::vector<LayerSpec> GeneratedLayers();

// Fills those layers for any region, in any order. Each sample depends on its index and the seed alone, so
// edges agree and the region size does not change the landscape. There are no holes. Any thread.
RegionFiller GeneratedTerrain(const Grid& grid, uint64_t seed);

}  // namespace vicinity
