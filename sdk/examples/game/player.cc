#include "player.h"

#include <cmath>

namespace game {

bool Player::Move(const glm::dvec3& velocity, double seconds) {
  if (world_.FinishTeleport()) camera.position = destination_;

  glm::dvec3 next = camera.position + velocity * seconds;
  if (walking) {
    next.y = camera.position.y;
    next.y = world_.viewer().ready() ? FloorUnder(next) + kEyeHeight : NAN;
  }
  const bool goes = !std::isnan(next.y);
  if (goes) camera.position = next;
  world_.Check(world_.viewer().MoveTo(ToSdk(camera.position), goes ? ToSdk(velocity) : vicinity::Vec3{}));
  return goes;
}

void Player::Teleport(const glm::dvec3& destination) {
  destination_ = destination;
  world_.BeginTeleport(destination);
}

Camera Player::Eye() const {
  // Coarse ground fills valleys in, and would bury a low flyer who outruns the loading.
  Camera eye = camera;
  const vicinity::Ground ground = world_.client().GroundAt(eye.position.x, eye.position.z);
  if (ground.found() && ground.level > 0)
    eye.position.y = std::max(eye.position.y, ground.height + kEyeHeight);
  return eye;
}

double Player::FloorUnder(const glm::dvec3& eye) const {
  // From the knee, so that stairs can be climbed and a ceiling is no floor.
  const glm::dvec3 knee = eye - glm::dvec3(0, kEyeHeight - 0.6, 0);
  const vicinity::cull::Hit hit = world_.scene().Cast({.triangles = 1,
                                                       .skip = VIC_CULL_INSTANCED | VIC_CULL_MERGED,
                                                       .from = ToSdk(knee),
                                                       .direction = {0, -1, 0}});
  return hit ? knee.y - hit.distance : world_.client().GroundAt(eye.x, eye.z).height;
}

}  // namespace game
