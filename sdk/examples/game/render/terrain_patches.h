// Chooses the terrain's mesh: a quadtree of square patches that halve in size toward the eye.
//
// The mesh depends only on the eye, and the heights only on the region map. So neighbouring patches differ by
// at most one size even where the resident levels differ by many, as they do after a teleport.
#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <vector>

#include "render/terrain_textures.h"
#include "vicinity/cull.hpp"

namespace game {

inline constexpr int kPatchShift = 4;
inline constexpr int kPatchCells = 1 << kPatchShift;  // As in terrain.glsl.

struct Patch {
  glm::ivec2 start;       // A level-0 sample.
  int32_t step;           // Samples from one vertex to the next.
  int32_t coarser_sides;  // Bits for -X, +X, -Z and +Z: the neighbour there has twice the step.
  int32_t finest_level;   // Where its pixels start to search the region map.
};

// The patches in view, roughly from near to far. One is split while the eye is within `detail` times its
// size.
std::vector<Patch> ChoosePatches(const TerrainTextures& terrain, const vicinity::cull::Camera& camera,
                                 double detail);

}  // namespace game
