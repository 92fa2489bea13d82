#include "render/gl.h"

#include <array>
#include <stdexcept>
#include <string>
#include <vector>

namespace game {
namespace {

// In the order of Unit and Block.
constexpr std::array kSamplerNames = {"colour_map", "emission_map", "noise",  "shadow_maps",
                                      "region_map", "heights",      "colours"};
constexpr std::array kBlockNames = {"Frame", "Ground"};

void Attach(GLuint program, GLenum stage, std::initializer_list<const char*> shaders) {
  std::vector<const char*> parts = {"#version 330 core\n",
                                    stage == GL_VERTEX_SHADER ? "#define VERTEX\n" : "#define FRAGMENT\n"};
  for (const char* name : shaders) parts.push_back(ShaderSource(name));
  const GLuint shader = glCreateShader(stage);
  glShaderSource(shader, static_cast<GLsizei>(parts.size()), parts.data(), nullptr);
  glCompileShader(shader);
  GLint compiled = 0;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  std::array<char, 4096> log{};
  glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
  glAttachShader(program, shader);
  glDeleteShader(shader);
  if (compiled == 0)
    throw std::runtime_error(std::string("The shader ") + *std::rbegin(shaders) + " failed: " + log.data());
}

}  // namespace

void Bind(Unit unit, GLenum target, const Texture& texture) {
  glActiveTexture(GL_TEXTURE0 + static_cast<GLenum>(unit));
  glBindTexture(target, texture.id());
}

void SetFilter(GLenum target, GLint filter) {
  glTexParameteri(target, GL_TEXTURE_MIN_FILTER, filter);
  glTexParameteri(target, GL_TEXTURE_MAG_FILTER, filter);
  glTexParameteri(target, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(target, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

void Upload(Block block, const Buffer& buffer, const void* data, size_t size) {
  glBindBufferBase(GL_UNIFORM_BUFFER, static_cast<GLuint>(block), buffer.id());
  glBufferData(GL_UNIFORM_BUFFER, static_cast<GLsizeiptr>(size), data, GL_STREAM_DRAW);
}

Program::Program(std::initializer_list<const char*> shaders) {
  Attach(id_, GL_VERTEX_SHADER, shaders);
  Attach(id_, GL_FRAGMENT_SHADER, shaders);
  glLinkProgram(id_);
  GLint linked = 0;
  glGetProgramiv(id_, GL_LINK_STATUS, &linked);
  if (linked == 0) {
    std::array<char, 4096> log{};
    glGetProgramInfoLog(id_, log.size(), nullptr, log.data());
    throw std::runtime_error(std::string("The shader ") + *std::rbegin(shaders) + " failed: " + log.data());
  }
  Use();
  for (GLuint unit = 0; unit < kSamplerNames.size(); ++unit)
    glUniform1i(Uniform(kSamplerNames[unit]), static_cast<GLint>(unit));
  for (GLuint block = 0; block < kBlockNames.size(); ++block) {
    const GLuint index = glGetUniformBlockIndex(id_, kBlockNames[block]);
    if (index != GL_INVALID_INDEX) glUniformBlockBinding(id_, index, block);
  }
}

}  // namespace game
