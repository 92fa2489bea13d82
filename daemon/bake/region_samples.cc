#include "daemon/bake/region_samples.h"

#include <algorithm>
#include <cmath>

namespace vicinity {

RegionSamples::RegionSamples(const Grid& grid, std::span<const LayerSpec> specs)
    : min_height(NAN), max_height(NAN) {
  const size_t count = static_cast<size_t>(grid.side()) * grid.side();
  for (const LayerSpec& spec : specs) layers.emplace_back(count * SampleBytes(spec.type));
  std::fill_n(heights(), count, NAN);
}

}  // namespace vicinity
