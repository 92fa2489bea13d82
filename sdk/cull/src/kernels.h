// SIMD tests of eight boxes at once. Masks have a bit for each lane.
#pragma once

#include <array>
#include <cstdint>

#include "vicinity/cull.h"

namespace vicinity::culling {

inline constexpr uint32_t kLanes = 8;
// An empty box runs from this down to its negative, which unlike infinity can be multiplied by 0.
inline constexpr float kFar = 1e30F;

template <typename T>
using PerLane = std::array<T, kLanes>;

// Minimum X, Y and Z, and then the maxima.
using Sides = std::array<float, 6>;
using Boxes = std::array<PerLane<float>, 6>;
using Planes = std::array<std::array<float, 4>, VIC_CULL_MAX_PLANES>;

inline void SetLane(Boxes& boxes, uint32_t lane, const Sides& sides) {
  for (int side = 0; side < 6; ++side) boxes[side][lane] = sides[side];
}

// An LOD that no box has had yet, and one that is not the same for all that a box holds.
inline constexpr uint8_t kUnset = 254;
inline constexpr uint8_t kMixed = 255;

// The LODs from `finest` up to `count`, which itself means out of range.
struct Ladder {
  uint32_t finest;
  uint32_t count;
  std::array<float, VIC_CULL_MAX_LODS> reach;  // Metres.
  float stretch;                               // Multiplies the reach of an LOD that is already in use.
};

struct Kernels {
  // The lanes that are behind none of the planes in `doubt`. `crossed` gets those planes that cut each box.
  uint32_t (*cull)(const Boxes& boxes, const Planes& planes, uint32_t doubt, PerLane<int32_t>& crossed);
  // To the nearest and the farthest point of each box.
  void (*measure)(const Boxes& boxes, const std::array<float, 3>& eye, PerLane<float>& nearest,
                  PerLane<float>& farthest);
  // The LOD that anything within each range of distances has next, if it had `before`.
  void (*choose)(const Ladder& ladder, const PerLane<float>& nearest, const PerLane<float>& farthest,
                 const PerLane<uint8_t>& before, PerLane<int32_t>& after);
  uint32_t (*overlap)(const Boxes& boxes, const Sides& box);
};

// The best that this processor runs.
Kernels ChooseKernels();

}  // namespace vicinity::culling
