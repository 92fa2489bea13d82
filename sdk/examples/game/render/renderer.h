#pragma once

#include <array>
#include <optional>
#include <span>

#include "camera.h"
#include "options.h"
#include "render/assets.h"
#include "render/canvas.h"
#include "render/frame.h"
#include "render/model_pass.h"
#include "render/scenery.h"
#include "render/shadows.h"
#include "render/terrain_pass.h"
#include "render/terrain_textures.h"
#include "world.h"

namespace game {

// Draws a world: shadows, then what is solid, the sky, and what is transparent.
class Renderer {
 public:
  struct Shot {
    Camera camera;
    Camera culling;  // Chooses what is drawn, and how finely. It is `camera` unless frozen.
    Tint tint;
    double seconds;
  };

  Renderer(const Options& options, World& world);

  // Give it every poll.
  void Apply(std::span<const vicinity::Event> events);
  Figures Draw(const Shot& shot, const Canvas& canvas);

 private:
  FrameBlock BlockOf(const Shot& shot, float aspect) const;
  vicinity::cull::Camera CullCamera(const Shot& shot, const glm::mat4& matrix) const;
  std::span<const vic_cull_draw> Cull(vicinity::cull::View& view, const vicinity::cull::Camera& camera);
  void DrawShadows(const Shot& shot, FrameBlock& block, Figures& figures);

  const Options& options_;
  World& world_;
  glm::dvec3 sun_;
  // Without it, reversed depth is no more precise than 24 bits.
  bool has_clip_control_ = epoxy_has_gl_extension("GL_ARB_clip_control");
  vicinity::cull::View view_;
  std::array<vicinity::cull::View, ShadowMaps::kCount> shadow_views_;
  Buffer block_;
  TerrainTextures terrain_;
  Assets assets_;
  TerrainPass terrain_pass_;
  ModelPass model_pass_{assets_};
  ShadowMaps shadows_;
  Scenery scenery_;
};

}  // namespace game
