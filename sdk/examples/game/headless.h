#pragma once

namespace game {

// A current OpenGL 3.3 context without a window or a display, through EGL.
class HeadlessContext {
 public:
  HeadlessContext();
  HeadlessContext(const HeadlessContext&) = delete;
  HeadlessContext& operator=(const HeadlessContext&) = delete;
  ~HeadlessContext();

 private:
  void* display_ = nullptr;
};

}  // namespace game
