#pragma once

#include <glm/vec2.hpp>
#include <string>

#include "render/gl.h"

namespace game {

// What a frame is drawn on: sRGB colour and float depth, which a window's own framebuffer lacks.
class Canvas {
 public:
  // The scene is drawn `scale` times as wide and high, 1 or 2, with up to `samples` in each of those pixels.
  Canvas(glm::ivec2 size, int samples, int scale = 1);

  glm::ivec2 size() const { return size_; }

  // Directs drawing to the scene, and clears it.
  void Begin() const;
  // Reduces the scene to size(), and directs drawing to the result.
  void Resolve() const;

  // Both take the result.
  void CopyToWindow(glm::ivec2 window_size) const;
  void SavePng(const std::string& file) const;

 private:
  struct Layer {
    Layer(glm::ivec2 pixels, int samples);
    void CopyTo(GLuint target, glm::ivec2 target_size) const;

    glm::ivec2 size;
    Renderbuffer colour;
    Framebuffer framebuffer;
  };

  glm::ivec2 size_;
  Layer scene_;
  Layer resolved_;
  Layer result_;
  Renderbuffer depth_;
};

}  // namespace game
