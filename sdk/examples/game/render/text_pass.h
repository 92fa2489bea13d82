#pragma once

#include <glm/vec2.hpp>
#include <string>

#include "render/gl.h"

namespace game {

// Draws a crosshair, and two panels of text on the left. Either text may be empty. A tab starts a second
// column.
class TextPass {
 public:
  TextPass();

  void Draw(glm::ivec2 size, const std::string& top, const std::string& bottom) const;

 private:
  Program program_{"text"};
  VertexArray layout_;
  Buffer vertices_;
};

}  // namespace game
