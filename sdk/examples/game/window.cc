#include "window.h"

#include <SDL.h>

#include <glm/common.hpp>
#include <stdexcept>
#include <string_view>

namespace game {

Window::Window(const std::string& title, glm::ivec2 size) {
  // Without a display, SDL falls back on a driver whose windows nobody can see.
  const std::string_view driver = SDL_Init(SDL_INIT_VIDEO) == 0 ? SDL_GetCurrentVideoDriver() : "";
  if (driver.empty() || driver == "offscreen" || driver == "dummy") {
    throw std::runtime_error(
        "There is no display to open a window on. Add --headless --picture FILE.png to draw without one.");
  }
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
  for (const SDL_GLattr channel : {SDL_GL_RED_SIZE, SDL_GL_GREEN_SIZE, SDL_GL_BLUE_SIZE})
    SDL_GL_SetAttribute(channel, 8);
  window_ = SDL_CreateWindow(title.c_str(), SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, size.x, size.y,
                             SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
  if (window_ != nullptr) context_ = SDL_GL_CreateContext(window_);
  if (context_ == nullptr)
    throw std::runtime_error(std::string("Cannot open a window with OpenGL 3.3: ") + SDL_GetError());
  SDL_GL_SetSwapInterval(1);
  SDL_StopTextInput();
}

Window::~Window() {
  SDL_GL_DeleteContext(context_);
  SDL_DestroyWindow(window_);
  SDL_Quit();
}

glm::ivec2 Window::size() const {
  glm::ivec2 pixels;
  SDL_GL_GetDrawableSize(window_, &pixels.x, &pixels.y);
  return glm::max(pixels, 1);
}

int Window::samples() const {
  const std::string_view renderer = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
  return renderer.starts_with("llvmpipe") ? 1 : 4;
}

bool Window::Show(const Canvas& canvas) const {
  canvas.CopyToWindow(size());
  SDL_GL_SwapWindow(window_);
  return !SDL_QuitRequested();
}

}  // namespace game
