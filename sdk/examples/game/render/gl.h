// Owners for OpenGL's objects. All need a current context.
#pragma once

#include <epoxy/gl.h>

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <utility>

namespace game {

// `Create` and `Delete` are epoxy's pointers to a pair such as glGenBuffers and glDeleteBuffers.
template <auto& Create, auto& Delete>
class Handle {
 public:
  Handle() { Create(1, &id_); }
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, 0)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() { Delete(1, &id_); }

  GLuint id() const { return id_; }

 private:
  GLuint id_ = 0;
};

using Buffer = Handle<glGenBuffers, glDeleteBuffers>;
using Framebuffer = Handle<glGenFramebuffers, glDeleteFramebuffers>;
using Renderbuffer = Handle<glGenRenderbuffers, glDeleteRenderbuffers>;
using Sampler = Handle<glGenSamplers, glDeleteSamplers>;
using Texture = Handle<glGenTextures, glDeleteTextures>;
using VertexArray = Handle<glGenVertexArrays, glDeleteVertexArrays>;

// Each sampler and each uniform block of the shaders has one binding, in every program.
enum class Unit { kColourMap, kEmissionMap, kNoise, kShadowMaps, kRegionMap, kHeights, kColours };
enum class Block { kFrame, kGround };

// Also makes the unit the active one.
void Bind(Unit unit, GLenum target, const Texture& texture);
// Of the texture that was bound last. It is clamped at its edges.
void SetFilter(GLenum target, GLint filter);
void Upload(Block block, const Buffer& buffer, const void* data, size_t size);

// An offset into a buffer, as OpenGL takes it.
inline const void* Offset(size_t bytes) {
  return reinterpret_cast<const void*>(bytes);  // NOLINT(performance-no-int-to-ptr)
}

// The text of shaders/NAME.glsl, which the build embeds.
const char* ShaderSource(std::string_view name);

class Program {
 public:
  // Compiles those shaders end to end, once with VERTEX defined and once with FRAGMENT.
  Program(std::initializer_list<const char*> shaders);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { glDeleteProgram(id_); }

  void Use() const { glUseProgram(id_); }
  GLint Uniform(const char* name) const { return glGetUniformLocation(id_, name); }

 private:
  GLuint id_ = glCreateProgram();
};

}  // namespace game
