#include "render/shadows.h"

#include <algorithm>
#include <array>
#include <bit>
#include <glm/gtc/matrix_transform.hpp>

namespace game {

constexpr std::array<double, ShadowMaps::kCount> kRadii = {90, 700};

ShadowMaps::ShadowMaps() {
  Fit(0);
  SetFilter(GL_TEXTURE_2D_ARRAY, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.id());
  glDrawBuffer(GL_NONE);
  glReadBuffer(GL_NONE);
}

void ShadowMaps::Fit(int picture_height) {
  const auto side = static_cast<int>(std::bit_ceil<unsigned>(std::clamp(2 * picture_height, 256, 4096)));
  if (std::exchange(side_, side) == side) return;
  Bind(Unit::kShadowMaps, GL_TEXTURE_2D_ARRAY, depths_);
  glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_DEPTH_COMPONENT24, side, side, kCount, 0, GL_DEPTH_COMPONENT,
               GL_FLOAT, nullptr);
}

glm::mat4 ShadowMaps::ViewProjection(int map, const Camera& camera, const glm::dvec3& sun) const {
  const double radius = kRadii[map];
  const glm::dmat4 to_sun = glm::lookAt(glm::dvec3(0), -sun, glm::dvec3(0, 1, 0));
  const glm::dvec3 eye = glm::dmat3(to_sun) * camera.position;
  // A map moves through the world by whole texels, or the edges of shadows would crawl.
  const double texel = 2 * radius / side_;
  const glm::dvec3 ahead = glm::dmat3(to_sun) * camera.forward() * (0.7 * radius);
  const glm::dvec3 centre = glm::round((eye + ahead) / texel) * texel - eye;
  return glm::ortho(centre.x - radius, centre.x + radius, centre.y - radius, centre.y + radius,
                    -centre.z - 2 * radius, -centre.z + 2 * radius) *
         to_sun;
}

void ShadowMaps::Begin(int map) const {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.id());
  glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, depths_.id(), 0, map);
  glViewport(0, 0, side_, side_);
  glClearDepth(1);
  glClear(GL_DEPTH_BUFFER_BIT);
}

}  // namespace game
