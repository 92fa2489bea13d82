#pragma once

#include <glm/vec3.hpp>

#include "camera.h"
#include "world.h"

namespace game {

// Moves the camera, and the viewer with it.
class Player {
 public:
  static constexpr double kEyeHeight = 1.7;
  static constexpr double kWalkSpeed = 5;

  explicit Player(World& world) : world_(world) {}

  // A flyer goes at once. A walker goes only while the viewer is ready, and only where there is a floor.
  // Returns whether the player went.
  bool Move(const glm::dvec3& velocity, double seconds);
  // The player arrives in a later Move(), when the destination is ready.
  void Teleport(const glm::dvec3& destination);

  // The camera to draw from.
  Camera Eye() const;

  Camera camera;
  bool walking = false;

 private:
  // The height of the ground or the floor under an eye at this place; NaN if there is none.
  double FloorUnder(const glm::dvec3& eye) const;

  World& world_;
  glm::dvec3 destination_{0};
};

}  // namespace game
