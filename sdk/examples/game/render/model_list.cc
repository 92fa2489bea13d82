#include "render/model_list.h"

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <map>
#include <utility>

#include "camera.h"

namespace game {
namespace {

// They have no LODs, and are tinted as if they had these.
constexpr float kObjectLod = 8;
constexpr float kStandInLod = 9;

glm::mat3 RotationOf(const vicinity::Quat& q) { return glm::mat3_cast(glm::quat(q.w, q.x, q.y, q.z)); }

ModelGroup Boxes(const World& world, const Assets& assets, const glm::dvec3& eye) {
  ModelGroup boxes = {&assets.box(), false, {}};
  for (const uint32_t slot : world.bare_objects()) {
    const vicinity::Object object = world.ObjectIn(slot);
    const glm::vec3 half = ToGlm(object.half_extents);
    if (half.x * half.y * half.z == 0 || std::string_view(object.type) == "camera") continue;
    boxes.placements.push_back({RotationOf(object.orientation) * glm::mat3(glm::scale(glm::mat4(1), half)),
                                ToGlm(object.position) - eye, kObjectLod, static_cast<float>(slot)});
  }
  return boxes;
}

}  // namespace

std::vector<ModelGroup> GroupDraws(const World& world, const Assets& assets,
                                   std::span<const vic_cull_draw> draws, const glm::dvec3& origin,
                                   const glm::dvec3& eye) {
  std::vector<ModelGroup> groups;
  std::map<std::pair<const Geometry*, bool>, size_t> indices;
  for (const vic_cull_draw& draw : draws) {
    const Geometry* geometry =
        draw.kind == VIC_CULL_MERGED ? assets.FindMerged(draw.slot) : assets.FindMesh(draw.mesh);
    if (geometry == nullptr) continue;
    const auto group = [&](bool mirrored) -> std::vector<Placement>& {
      const auto [place, added] = indices.try_emplace({geometry, mirrored}, groups.size());
      if (added) groups.push_back({geometry, mirrored, {}});
      return groups[place->second].placements;
    };
    const glm::vec3 position = glm::make_vec3(draw.local) + glm::vec3(origin - eye);
    const auto lod = static_cast<float>(draw.lod);
    const auto slot = static_cast<float>(draw.slot);

    if (draw.kind == VIC_CULL_OBJECT) {
      const vicinity::Object object = world.ObjectIn(draw.slot);
      const glm::mat3 basis = RotationOf(object.orientation) * glm::make_mat3(object.node->basis);
      group(object.node->mirrored != 0).push_back({basis, position, kObjectLod, slot});
    } else if (draw.kind == VIC_CULL_STAND_IN) {
      group(false).push_back({RotationOf(world.BatchIn(draw.slot).orientation), position, kStandInLod, slot});
    } else if (draw.kind == VIC_CULL_MERGED) {
      group(false).push_back({glm::mat3(1), position, lod, slot});
    } else {
      const std::span<const vic_instance> instances = world.BatchIn(draw.slot).instances();
      std::vector<Placement>& placements = group(false);
      for (const vic_cull_range& range : vicinity::cull::RangesOf(draw)) {
        for (const vic_instance& instance : instances.subspan(range.first, range.count)) {
          placements.push_back({RotationOf(instance.orientation) * instance.scale,
                                position + glm::make_vec3(instance.position), lod, slot});
        }
      }
    }
  }
  if (ModelGroup boxes = Boxes(world, assets, eye); !boxes.placements.empty())
    groups.push_back(std::move(boxes));
  return groups;
}

}  // namespace game
