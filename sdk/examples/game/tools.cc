#include "tools.h"

#include <vector>

namespace game {
namespace {

constexpr double kPitRadius = 4;
constexpr double kPitDepth = 2;

vicinity::cull::Hit Cast(const World& world, const Camera& camera, uint32_t skip) {
  return world.scene().Cast(
      {.triangles = 1, .skip = skip, .from = ToSdk(camera.position), .direction = ToSdk(camera.forward())});
}

bool Submit(World& world, vicinity::Edit& edit) {
  const vicinity::Request request = world.client().Submit(edit);
  world.Check(request);
  return request.ok();
}

}  // namespace

std::optional<glm::dvec3> PointInView(const World& world, const Camera& camera) {
  const vicinity::cull::Hit hit = Cast(world, camera, 0);
  if (!hit) return std::nullopt;
  return camera.position + camera.forward() * hit.distance;
}

bool Dig(World& world, const Camera& camera) {
  const vicinity::cull::Hit hit =
      Cast(world, camera, VIC_CULL_INSTANCED | VIC_CULL_MERGED | VIC_CULL_STAND_IN | VIC_CULL_OBJECT);
  const std::optional<vicinity::Terrain> terrain = world.client().terrain();
  if (!terrain || !hit || hit.level != 0) {
    world.Report("There is no ground near enough to dig in the middle of the view.");
    return false;
  }
  const glm::dvec3 point = camera.position + camera.forward() * hit.distance;
  const vicinity::Sample centre = terrain->SampleAt(point.x, point.z);
  const glm::dvec2 spacing(terrain->spacing_x, terrain->spacing_z);
  const glm::ivec2 reach(glm::min(kPitRadius / spacing, 64.0));

  std::vector<float> heights;
  std::vector<uint8_t> mask;
  for (int z = -reach.y; z <= reach.y; ++z) {
    for (int x = -reach.x; x <= reach.x; ++x) {
      const vicinity::Ground ground =
          world.client().GroundAt(terrain->origin_x + static_cast<double>(centre.x + x) * spacing.x,
                                  terrain->origin_z + static_cast<double>(centre.z + z) * spacing.y);
      const double out = glm::length(glm::dvec2(x, z) * spacing) / kPitRadius;
      heights.push_back(static_cast<float>(ground.height - kPitDepth * (1 - out * out)));
      mask.push_back(out < 1 && ground.found() && ground.level == 0 ? 1 : 0);
    }
  }
  vicinity::Edit edit;
  return Submit(world,
                edit.WriteHeights({centre.x - reach.x, centre.z - reach.y}, 2 * reach.x + 1, heights, mask));
}

bool Fell(World& world, const Camera& camera) {
  const vicinity::cull::Hit hit = Cast(world, camera, 0);
  if (hit.kind != VIC_CULL_INSTANCED && hit.kind != VIC_CULL_MERGED) {
    world.Report("There is no tree in the middle of the view.");
    return false;
  }
  const vicinity::Batch batch = world.BatchIn(hit.slot);
  vicinity::Edit edit;
  return Submit(world,
                edit.RemoveInstance(hit.instance_id, batch.PositionOf(batch.instances()[hit.instance])));
}

}  // namespace game
