#pragma once

#include <glm/vec2.hpp>
#include <string>

#include "render/canvas.h"

struct SDL_Window;

namespace game {

// A window with a current OpenGL 3.3 context, through SDL.
class Window {
 public:
  Window(const std::string& title, glm::ivec2 size);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  // In pixels. The user can change it.
  glm::ivec2 size() const;
  // What the machine can afford in each pixel.
  int samples() const;
  // Returns false once the user has asked to close the window.
  bool Show(const Canvas& canvas) const;

 private:
  SDL_Window* window_ = nullptr;
  void* context_ = nullptr;
};

}  // namespace game
