#include "headless.h"

#include <epoxy/egl.h>

#include <array>
#include <stdexcept>

namespace game {
namespace {

bool MakeContext(EGLDisplay display) {
  constexpr std::array kConfig = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                                  EGL_NONE};
  constexpr std::array kVersion = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint count = 0;
  if (display == EGL_NO_DISPLAY || eglInitialize(display, nullptr, nullptr) == EGL_FALSE ||
      eglBindAPI(EGL_OPENGL_API) == EGL_FALSE ||
      eglChooseConfig(display, kConfig.data(), &config, 1, &count) == EGL_FALSE || count == 0)
    return false;
  EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, kVersion.data());
  return context != EGL_NO_CONTEXT &&
         eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == EGL_TRUE;
}

}  // namespace

HeadlessContext::HeadlessContext() {
  if (epoxy_has_egl()) {
    if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless")) {
      display_ = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
      if (MakeContext(display_)) return;
    }
    display_ = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    if (MakeContext(display_)) return;
  }
  throw std::runtime_error(
      "EGL offers no OpenGL 3.3 here. On Debian, install libegl-mesa0 and libgl1-mesa-dri.");
}

HeadlessContext::~HeadlessContext() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglTerminate(display_);
}

}  // namespace game
