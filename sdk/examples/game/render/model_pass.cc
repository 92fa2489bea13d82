#include "render/model_pass.h"

#include <array>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>

namespace game {
namespace {

// Locations in model.glsl.
enum Attribute : GLuint { kPosition, kNormal, kUv0, kUv1, kColour, kPlacement, kLodAndSlot = kPlacement + 4 };

void SetVertices(const Geometry& geometry, const vic_primitive& primitive) {
  glBindBuffer(GL_ARRAY_BUFFER, geometry.buffer.id());
  glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, geometry.buffer.id());
  const auto set = [&](Attribute attribute, GLint floats, uint32_t offset, float otherwise) {
    if (offset == 0 && attribute != kPosition) {
      glDisableVertexAttribArray(attribute);
      glVertexAttrib4f(attribute, otherwise, otherwise, otherwise, otherwise);
      return;
    }
    glEnableVertexAttribArray(attribute);
    glVertexAttribPointer(attribute, floats, GL_FLOAT, GL_FALSE, primitive.stride,
                          Offset(primitive.vertex_offset + offset));
  };
  set(kPosition, 3, 0, 0);
  set(kNormal, 3, primitive.normal, 0);
  set(kUv0, 2, primitive.uv0, 0);
  set(kUv1, 2, primitive.uv1, 0);
  set(kColour, 4, primitive.color, 1);
}

glm::mat3 TransformOf(const vic_texture_use& use) {
  const float c = std::cos(use.rotation);
  const float s = std::sin(use.rotation);
  return {glm::vec3(c, -s, 0) * use.scale[0], glm::vec3(s, c, 0) * use.scale[1],
          glm::vec3(use.offset[0], use.offset[1], 1)};
}

}  // namespace

ModelPass::ModelPass(const Assets& assets) : assets_(assets) {
  glBindVertexArray(layout_.id());
  glBindBuffer(GL_ARRAY_BUFFER, placements_.id());
  for (GLuint attribute = kPlacement; attribute <= kLodAndSlot; ++attribute) {
    glEnableVertexAttribArray(attribute);
    glVertexAttribDivisor(attribute, 1);
    glVertexAttribPointer(attribute, attribute == kLodAndSlot ? 2 : 3, GL_FLOAT, GL_FALSE, sizeof(Placement),
                          Offset((attribute - kPlacement) * sizeof(glm::vec3)));
  }
  glEnable(GL_PROGRAM_POINT_SIZE);
}

void ModelPass::Draw(Stage stage, std::span<const ModelGroup> groups, Figures& figures) const {
  constexpr std::array<GLenum, 3> kModes = {GL_POINTS, GL_LINES, GL_TRIANGLES};
  const Program& program = stage == Stage::kShadow ? shadow_ : lit_;
  program.Use();
  glBindVertexArray(layout_.id());
  const Material* current = nullptr;
  for (const ModelGroup& group : groups) {
    bool uploaded = false;
    for (const vic_primitive& primitive : group.geometry->primitives) {
      const Material& material = assets_.MaterialOf(primitive.material);
      if ((material.values.alpha == VIC_ALPHA_BLEND) != (stage == Stage::kBlended)) continue;
      if (!std::exchange(uploaded, true)) {
        glBindBuffer(GL_ARRAY_BUFFER, placements_.id());
        glBufferData(GL_ARRAY_BUFFER, std::span(group.placements).size_bytes(), group.placements.data(),
                     GL_STREAM_DRAW);
      }
      if (std::exchange(current, &material) != &material) SetMaterial(program, material);
      // The sun is stopped by either side of a wall.
      (material.values.double_sided != 0 || stage == Stage::kShadow ? glDisable : glEnable)(GL_CULL_FACE);
      glFrontFace(group.mirrored ? GL_CW : GL_CCW);
      SetVertices(*group.geometry, primitive);
      glDrawElementsInstanced(kModes[primitive.corners - 1], primitive.index_count,
                              primitive.index_bytes == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
                              Offset(primitive.index_offset), group.placements.size());

      ++(stage == Stage::kShadow ? figures.shadow_draw_calls : figures.draw_calls);
      if (stage != Stage::kShadow && primitive.corners == 3)
        figures.triangles += primitive.index_count / 3 * group.placements.size();
    }
  }
}

void ModelPass::SetMaterial(const Program& program, const Material& material) const {
  const vic_material& values = material.values;
  const auto set_map = [&](Unit unit, const vic_texture_use& use, const Sampler& sampler,
                           const char* transform) {
    Bind(unit, GL_TEXTURE_2D, assets_.TextureOf(use.texture));
    glBindSampler(static_cast<GLuint>(unit), sampler.id());
    glUniformMatrix3fv(program.Uniform(transform), 1, GL_FALSE, glm::value_ptr(TransformOf(use)));
  };
  set_map(Unit::kColourMap, values.color_map, material.colour_sampler, "colour_transform");
  set_map(Unit::kEmissionMap, values.emission_map, material.emission_sampler, "emission_transform");
  glUniform2i(program.Uniform("uv_sets"), values.color_map.uv_set, values.emission_map.uv_set);
  glUniform4fv(program.Uniform("base_colour"), 1, values.color);
  glUniform3fv(program.Uniform("emission"), 1, values.emission);
  glUniform2f(program.Uniform("surface"), values.metallic, values.roughness);
  glUniform1f(program.Uniform("alpha_cutoff"), values.alpha == VIC_ALPHA_MASK ? values.alpha_cutoff : -1);
  glUniform1i(program.Uniform("unlit"), values.unlit);
}

}  // namespace game
