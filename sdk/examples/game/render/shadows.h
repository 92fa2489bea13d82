#pragma once

#include <glm/glm.hpp>

#include "camera.h"
#include "render/gl.h"

namespace game {

// The sun's depth maps: a sharp one around the eye, and a wide one beyond it.
class ShadowMaps {
 public:
  static constexpr int kCount = 2;

  ShadowMaps();

  // Chooses their size to suit a picture of this height.
  void Fit(int picture_height);
  // From positions relative to the eye to the clip space of a map.
  glm::mat4 ViewProjection(int map, const Camera& camera, const glm::dvec3& sun) const;
  // Directs drawing to a map, and clears it.
  void Begin(int map) const;

 private:
  int side_ = 0;
  Texture depths_;
  Framebuffer framebuffer_;
};

}  // namespace game
