#pragma once

#include <span>

#include "render/frame.h"
#include "render/gl.h"
#include "render/terrain_patches.h"

namespace game {

// Draws all of the terrain in one call.
class TerrainPass {
 public:
  TerrainPass();

  void Draw(std::span<const Patch> patches, Figures& figures) const;

 private:
  Program program_{"common", "ground", "terrain"};
  VertexArray layout_;
  Buffer indices_;
  Buffer patches_;
};

}  // namespace game
