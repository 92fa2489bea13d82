#include "render/canvas.h"

#include <stb_image_write.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <vector>

namespace game {
namespace {

void Attach(const Renderbuffer& buffer, GLenum attachment, GLenum format, glm::ivec2 size, int samples) {
  GLint most = 0;
  glGetIntegerv(GL_MAX_SAMPLES, &most);
  glBindRenderbuffer(GL_RENDERBUFFER, buffer.id());
  glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples > 1 ? std::min(samples, most) : 0, format, size.x,
                                   size.y);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer.id());
  if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    throw std::runtime_error("OpenGL cannot draw " + std::to_string(size.x) + " x " + std::to_string(size.y) +
                             " pixels here. Lower --size.");
  }
}

}  // namespace

Canvas::Layer::Layer(glm::ivec2 pixels, int samples) : size(pixels) {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer.id());
  Attach(colour, GL_COLOR_ATTACHMENT0, GL_SRGB8_ALPHA8, size, samples);
}

void Canvas::Layer::CopyTo(GLuint target, glm::ivec2 target_size) const {
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer.id());
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, target);
  glBlitFramebuffer(0, 0, size.x, size.y, 0, 0, target_size.x, target_size.y, GL_COLOR_BUFFER_BIT,
                    size == target_size ? GL_NEAREST : GL_LINEAR);
}

Canvas::Canvas(glm::ivec2 size, int samples, int scale)
    : size_(size), scene_(size * scale, samples), resolved_(size * scale, 1), result_(size, 1) {
  glBindFramebuffer(GL_FRAMEBUFFER, scene_.framebuffer.id());
  Attach(depth_, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F, scene_.size, samples);
}

void Canvas::Begin() const {
  glBindFramebuffer(GL_FRAMEBUFFER, scene_.framebuffer.id());
  glViewport(0, 0, scene_.size.x, scene_.size.y);
  glEnable(GL_FRAMEBUFFER_SRGB);
  glClearDepth(0);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

void Canvas::Resolve() const {
  // One copy cannot both merge samples and scale.
  const bool scaled = scene_.size != size_;
  if (scaled) scene_.CopyTo(resolved_.framebuffer.id(), resolved_.size);
  (scaled ? resolved_ : scene_).CopyTo(result_.framebuffer.id(), size_);
  glBindFramebuffer(GL_FRAMEBUFFER, result_.framebuffer.id());
  glViewport(0, 0, size_.x, size_.y);
  glDisable(GL_FRAMEBUFFER_SRGB);
}

void Canvas::CopyToWindow(glm::ivec2 window_size) const { result_.CopyTo(0, window_size); }

void Canvas::SavePng(const std::string& file) const {
  std::vector<unsigned char> pixels(size_t{3} * size_.x * size_.y);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, result_.framebuffer.id());
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, size_.x, size_.y, GL_RGB, GL_UNSIGNED_BYTE, pixels.data());

  std::ofstream out(file, std::ios::binary);
  const auto write = [](void* stream, void* bytes, int count) {
    static_cast<std::ofstream*>(stream)->write(static_cast<const char*>(bytes), count);
  };
  stbi_flip_vertically_on_write(1);
  const bool encoded = out && stbi_write_png_to_func(write, &out, size_.x, size_.y, 3, pixels.data(), 0) != 0;
  if (!encoded || !out.flush())
    throw std::runtime_error("Cannot write " + file + ": " + std::strerror(errno));
}

}  // namespace game
