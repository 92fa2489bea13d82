#pragma once

#include <span>

#include "render/assets.h"
#include "render/frame.h"
#include "render/gl.h"
#include "render/model_list.h"

namespace game {

// Draws meshes with their materials: one call for each primitive of each group.
class ModelPass {
 public:
  enum class Stage { kShadow, kSolid, kBlended };

  explicit ModelPass(const Assets& assets);

  // Draws the primitives that belong to the stage. Blended ones cast no shadow, and are not sorted.
  void Draw(Stage stage, std::span<const ModelGroup> groups, Figures& figures) const;

 private:
  void SetMaterial(const Program& program, const Material& material) const;

  const Assets& assets_;
  Program lit_{"common", "model"};
  Program shadow_{"common", "shadow", "model"};
  VertexArray layout_;
  Buffer placements_;
};

}  // namespace game
