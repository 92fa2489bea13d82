#include "render/renderer.h"

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

namespace game {
namespace {

using Stage = ModelPass::Stage;
using vicinity::cull::View;

// Keeps the terrain's cells at about this many pixels or fewer.
constexpr double kCellPixels = 10;

}  // namespace

Renderer::Renderer(const Options& options, World& world)
    : options_(options),
      world_(world),
      sun_(Camera{.yaw = glm::radians(options.sun.x), .pitch = glm::radians(options.sun.y)}.forward()),
      view_(world.scene()),
      shadow_views_{View(world.scene()), View(world.scene())} {
  glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
}

void Renderer::Apply(std::span<const vicinity::Event> events) {
  terrain_.Apply(world_.client(), events);
  assets_.Apply(world_.client(), events);
  for (const vicinity::Event& event : events) {
    if (event.type == VIC_EVENT_TERRAIN) world_.LimitRegionSlots(terrain_.slot_limit());
  }
}

Figures Renderer::Draw(const Shot& shot, const Canvas& canvas) {
  Figures figures;
  const glm::vec2 size = canvas.size();
  FrameBlock block = BlockOf(shot, size.x / size.y);
  glEnable(GL_DEPTH_TEST);
  if (options_.shadows) {
    shadows_.Fit(canvas.size().y);
    DrawShadows(shot, block, figures);
  }
  Upload(Block::kFrame, block_, &block, sizeof(block));
  terrain_.Prepare(world_.viewer(), shot.camera.position);

  const vicinity::cull::Camera camera = CullCamera(shot, shot.culling.ViewProjection(size.x / size.y));
  const std::span<const vic_cull_draw> draws = Cull(view_, camera);
  for (const vic_cull_draw& draw : draws) figures.instances += draw.instance_count;
  const std::vector<ModelGroup> groups =
      GroupDraws(world_, assets_, draws, shot.culling.position, shot.camera.position);
  const double detail = size.y / (2 * Camera::kHalfHeight * kCellPixels * kPatchCells);

  canvas.Begin();
  if (has_clip_control_) glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
  glDepthFunc(GL_GEQUAL);
  model_pass_.Draw(Stage::kSolid, groups, figures);
  terrain_pass_.Draw(ChoosePatches(terrain_, camera, detail), figures);
  glDepthMask(GL_FALSE);
  scenery_.DrawSky(figures);
  glEnable(GL_BLEND);
  if (options_.sea) scenery_.DrawSea(*options_.sea, figures);
  model_pass_.Draw(Stage::kBlended, groups, figures);

  glDisable(GL_BLEND);
  glDepthMask(GL_TRUE);
  glDisable(GL_DEPTH_TEST);
  if (has_clip_control_) glClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
  canvas.Resolve();
  return figures;
}

FrameBlock Renderer::BlockOf(const Shot& shot, float aspect) const {
  const Camera& camera = shot.camera;
  const TerrainGrid& grid = terrain_.grid();
  // The air is clearer over a large terrain, so that its far side can be seen.
  const double extent = glm::length(glm::dvec2(grid.last - grid.first) * grid.spacing);
  return {.view_projection = camera.ViewProjection(aspect),
          .eye = {std::fmod(camera.position.x, kWrapMetres), camera.position.y,
                  std::fmod(camera.position.z, kWrapMetres)},
          .seconds = static_cast<float>(shot.seconds),
          .sun = sun_,
          .fog_distance = static_cast<float>(std::clamp(1.2 * extent, 11e3, 60e3)),
          .ray_right = glm::vec3(camera.right()) * Camera::kHalfHeight * aspect,
          .fog_floor = static_cast<float>(options_.sea.value_or(grid.height_range.x)),
          .ray_up = glm::vec3(camera.up()) * Camera::kHalfHeight,
          .near_plane = Camera::kNear,
          .ray_forward = camera.forward(),
          .depth_floor = has_clip_control_ ? 0 : 0.5F,
          .tint = shot.tint};
}

vicinity::cull::Camera Renderer::CullCamera(const Shot& shot, const glm::mat4& matrix) const {
  vicinity::cull::Camera camera;
  camera.origin = camera.eye = ToSdk(shot.culling.position);
  if (options_.lod_scale > 0) camera.lod_scale = options_.lod_scale;
  camera.SetFrustum(glm::value_ptr(matrix));
  return camera;
}

std::span<const vic_cull_draw> Renderer::Cull(View& view, const vicinity::cull::Camera& camera) {
  const vicinity::cull::Frame frame = view.Run(camera);
  world_.Check(frame.status);
  return frame.draws();
}

// Each map is one more view of the scene. All measure LODs from the same eye, so a shadow fits its tree.
void Renderer::DrawShadows(const Shot& shot, FrameBlock& block, Figures& figures) {
  const glm::mat4 clip_to_texture =
      glm::scale(glm::translate(glm::mat4(1), glm::vec3(0.5F)), glm::vec3(0.5F));
  const glm::vec3 shift = shot.culling.position - shot.camera.position;
  glDepthFunc(GL_LESS);
  for (int map = 0; map < ShadowMaps::kCount; ++map) {
    const glm::mat4 matrix = shadows_.ViewProjection(map, shot.culling, sun_);
    const auto draws = Cull(shadow_views_[map], CullCamera(shot, matrix));
    FrameBlock from_sun = block;
    from_sun.view_projection = glm::translate(matrix, -shift);
    Upload(Block::kFrame, block_, &from_sun, sizeof(from_sun));
    shadows_.Begin(map);
    model_pass_.Draw(Stage::kShadow,
                     GroupDraws(world_, assets_, draws, shot.culling.position, shot.camera.position),
                     figures);
    block.to_shadow[map] = clip_to_texture * from_sun.view_projection;
  }
  block.shadow_count = ShadowMaps::kCount;
}

}  // namespace game
