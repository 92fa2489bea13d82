#include "render/terrain_pass.h"

#include <vector>

namespace game {

constexpr int kPatchTriangles = 2 * kPatchCells * kPatchCells;

TerrainPass::TerrainPass() {
  // A vertex is only its number. Cells are split along the same diagonal as the SDK's.
  constexpr int kRow = kPatchCells + 1;
  std::vector<uint16_t> indices;
  for (int z = 0; z < kPatchCells; ++z) {
    for (int x = 0; x < kPatchCells; ++x) {
      for (const int corner : {0, kRow + 1, 1, 0, kRow, kRow + 1}) indices.push_back(z * kRow + x + corner);
    }
  }
  glBindVertexArray(layout_.id());
  glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices_.id());
  glBufferData(GL_ELEMENT_ARRAY_BUFFER, std::span(indices).size_bytes(), indices.data(), GL_STATIC_DRAW);
  glBindBuffer(GL_ARRAY_BUFFER, patches_.id());
  glVertexAttribIPointer(0, 2, GL_INT, sizeof(Patch), Offset(offsetof(Patch, start)));
  glVertexAttribIPointer(1, 3, GL_INT, sizeof(Patch), Offset(offsetof(Patch, step)));
  for (const GLuint attribute : {0, 1}) {
    glEnableVertexAttribArray(attribute);
    glVertexAttribDivisor(attribute, 1);
  }
}

void TerrainPass::Draw(std::span<const Patch> patches, Figures& figures) const {
  if (patches.empty()) return;
  program_.Use();
  glBindVertexArray(layout_.id());
  glBindBuffer(GL_ARRAY_BUFFER, patches_.id());
  glBufferData(GL_ARRAY_BUFFER, patches.size_bytes(), patches.data(), GL_STREAM_DRAW);
  glEnable(GL_CULL_FACE);
  glFrontFace(GL_CCW);
  glDrawElementsInstanced(GL_TRIANGLES, 3 * kPatchTriangles, GL_UNSIGNED_SHORT, nullptr, patches.size());

  ++figures.draw_calls;
  figures.terrain_triangles = patches.size() * kPatchTriangles;
  figures.triangles += figures.terrain_triangles;
}

}  // namespace game
