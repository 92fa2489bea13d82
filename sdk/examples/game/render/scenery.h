#pragma once

#include "render/frame.h"
#include "render/gl.h"

namespace game {

// What the world does not supply: the sky, the sea, and the noise that gives them and the ground their
// detail.
class Scenery {
 public:
  Scenery();

  // Both need the frame's depth. The sea also needs blending.
  void DrawSky(Figures& figures) const;
  void DrawSea(double height, Figures& figures) const;

 private:
  void FillScreen(Figures& figures) const;

  Program sky_{"common", "sky"};
  Program sea_{"common", "ground", "sea"};
  VertexArray no_vertices_;
  Texture noise_;
};

}  // namespace game
