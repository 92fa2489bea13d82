#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <vector>

#include "proto/layers.h"
#include "proto/rect.h"

namespace vicinity {

// One layer's samples over a rectangle, row by row.
struct Plane {
  // Without ground: NaN in the height layer, and zero in any other.
  Plane(const LayerSpec& layer, const Rect& samples)
      : rect(samples), sample_bytes(SampleBytes(layer.type)), bytes(samples.area() * sample_bytes) {
    if (layer == LayerSpec{kHeightLayer, SampleType::kFloat32})
      std::fill_n(reinterpret_cast<float*>(bytes.data()), samples.area(), NAN);
  }

  std::byte* At(int64_t x, int64_t z) { return &bytes[Offset(x, z)]; }
  const std::byte* At(int64_t x, int64_t z) const { return &bytes[Offset(x, z)]; }
  // Only in the height layer.
  float& Height(int64_t x, int64_t z) { return *reinterpret_cast<float*>(At(x, z)); }

  // Takes the samples that both cover.
  void CopyFrom(const Plane& other) {
    const Rect both = rect.Intersect(other.rect);
    for (int64_t z = both.z.first; z <= both.z.last && !both.empty(); ++z)
      std::memcpy(At(both.x.first, z), other.At(both.x.first, z), both.x.size() * sample_bytes);
  }

  size_t Offset(int64_t x, int64_t z) const {
    return ((z - rect.z.first) * rect.x.size() + x - rect.x.first) * sample_bytes;
  }

  Rect rect;
  size_t sample_bytes;
  std::vector<std::byte> bytes;
};

}  // namespace vicinity
