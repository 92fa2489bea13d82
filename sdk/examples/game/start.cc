#include "start.h"

#include <glm/gtc/quaternion.hpp>

#include "player.h"

namespace game {
namespace {

// Loads the ground at a place, and coarse ground everywhere, for as long as the result lasts.
vicinity::Viewer Survey(World& world, const glm::dvec3& place) {
  vicinity::Viewer surveyor = world.client().AddViewer({.distance = 0, .opens_areas = false, .lod_scale = 0});
  surveyor.MoveTo(ToSdk(place));
  world.Settle();
  return surveyor;
}

std::optional<Camera> AtStartObject(World& world) {
  vicinity::Client& client = world.client();
  const vicinity::Id id = vicinity::ObjectId("start");
  client.Claim(id);
  world.Settle();
  const vicinity::Object object = client.Object(client.FindObject(id).value_or(vic_item{}));
  client.Release(id);
  if (!object) return std::nullopt;

  Camera camera{ToGlm(object.position)};
  const vicinity::Quat& q = object.orientation;
  camera.LookAt(camera.position + glm::dquat(q.w, q.x, q.y, q.z) * glm::dvec3(0, 0, -1));
  // An object that stands on the ground marks the player's feet.
  const vicinity::Viewer surveyor = Survey(world, camera.position);
  const double ground = client.GroundAt(camera.position.x, camera.position.z).height;
  if (std::abs(camera.position.y - ground) < Player::kEyeHeight)
    camera.position.y = ground + Player::kEyeHeight;
  return camera;
}

Camera AcrossTerrain(World& world, const vicinity::Terrain& terrain) {
  const glm::dvec3 size = ToGlm(terrain.max) - ToGlm(terrain.min);
  glm::dvec3 middle = ToGlm(terrain.min) + size / 2.0;
  Camera camera{middle + size * glm::dvec3(0.25, 0, 0.35)};
  const vicinity::Viewer surveyor = Survey(world, camera.position);

  // Higher than all ground on the way to the middle. fmax() passes over holes.
  double highest = terrain.min.y;
  for (int step = 0; step <= 64; ++step) {
    const glm::dvec3 place = glm::mix(camera.position, middle, step / 64.0);
    highest = std::fmax(highest, world.client().GroundAt(place.x, place.z).height);
  }
  const double reach = glm::distance(camera.position, middle);
  camera.position.y = highest + std::max(0.04 * reach, Player::kEyeHeight);
  middle.y = camera.position.y - 0.2 * reach;
  camera.LookAt(middle);
  return camera;
}

Camera AtFirstArea(World& world) {
  world.client().ListAreas();
  world.Settle();
  const vicinity::Area area = world.client().ListedArea(0);
  if (!area) return {{0, Player::kEyeHeight, 0}};
  const double reach = std::min({area.open.x, area.open.y, area.open.z, 100.0});
  Camera camera{ToGlm(area.position) + reach * glm::dvec3(0.1, 0.1, 0.3)};
  camera.LookAt(ToGlm(area.position));
  return camera;
}

Camera DefaultStart(World& world) {
  if (const std::optional<Camera> camera = AtStartObject(world)) return *camera;
  const std::optional<vicinity::Terrain> terrain = world.client().terrain();
  return terrain ? AcrossTerrain(world, *terrain) : AtFirstArea(world);
}

}  // namespace

Camera FindStart(const Options& options, World& world) {
  world.Settle();
  Camera camera = options.at && options.look ? Camera{} : DefaultStart(world);
  if (options.at) camera.position = *options.at;
  if (options.look) camera.LookAt(*options.look);
  return camera;
}

}  // namespace game
