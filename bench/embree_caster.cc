// The peer of `ray`: one user geometry with a box for each instance, in Embree's best tree.
#include <embree3/rtcore.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "bench/forest_scene.h"

namespace vicinity::bench {
namespace {

struct Context : RTCIntersectContext {
  glm::vec3 from;
  glm::vec3 inverse;
};

void Bound(const RTCBoundsFunctionArguments* arguments) {
  const auto& [min, max] = static_cast<const FloatBox*>(arguments->geometryUserPtr)[arguments->primID];
  *arguments->bounds_o = {min.x, min.y, min.z, 0, max.x, max.y, max.z, 0};
}

// Only rtcIntersect1() calls it, so there is one ray.
void Intersect(const RTCIntersectFunctionNArguments* arguments) {
  const FloatBox& box = static_cast<const FloatBox*>(arguments->geometryUserPtr)[arguments->primID];
  const auto& context = *static_cast<const Context*>(arguments->context);
  auto& query = *reinterpret_cast<RTCRayHit*>(arguments->rayhit);
  const glm::vec3 a = (box.min - context.from) * context.inverse;
  const glm::vec3 b = (box.max - context.from) * context.inverse;
  const float entry =
      std::max(std::max(std::min(a.x, b.x), std::min(a.y, b.y)), std::max(std::min(a.z, b.z), 0.0F));
  const float exit = std::min(std::min(std::max(a.x, b.x), std::max(a.y, b.y)), std::max(a.z, b.z));
  if (entry > exit || entry >= query.ray.tfar) return;
  query.ray.tfar = entry;
  query.hit.primID = arguments->primID;
  query.hit.geomID = arguments->geomID;
}

struct EmbreeForest {
  std::vector<FloatBox> boxes;
  std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device{rtcNewDevice("threads=1"), rtcReleaseDevice};
  std::unique_ptr<RTCSceneTy, void (*)(RTCScene)> scene{nullptr, rtcReleaseScene};
};

}  // namespace

Caster MakeEmbreeCaster(const ForestScene& forest) {
  const auto peer = std::make_shared<EmbreeForest>();
  if (peer->device == nullptr) return {};
  for (const ForestInstance& instance : forest.instances()) peer->boxes.push_back(instance.bounds);
  peer->scene.reset(rtcNewScene(peer->device.get()));
  rtcSetSceneBuildQuality(peer->scene.get(), RTC_BUILD_QUALITY_HIGH);
  RTCGeometry geometry = rtcNewGeometry(peer->device.get(), RTC_GEOMETRY_TYPE_USER);
  rtcSetGeometryUserPrimitiveCount(geometry, peer->boxes.size());
  rtcSetGeometryUserData(geometry, peer->boxes.data());
  rtcSetGeometryBoundsFunction(geometry, Bound, nullptr);
  rtcSetGeometryIntersectFunction(geometry, Intersect);
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(peer->scene.get(), geometry);
  rtcReleaseGeometry(geometry);
  rtcCommitScene(peer->scene.get());
  if (rtcGetDeviceError(peer->device.get()) != RTC_ERROR_NONE) return {};

  return [peer](const std::vector<ForestRay>& rays, std::vector<ForestHit>& hits) {
    Context context{};
    rtcInitIntersectContext(&context);
    for (size_t i = 0; i < rays.size(); ++i) {
      const auto& [from, direction] = rays[i];
      context.from = from;
      context.inverse = 1.0F / direction;
      RTCRayHit query = {
          .ray = {from.x, from.y, from.z, 0, direction.x, direction.y, direction.z, 0, INFINITY, UINT32_MAX},
          .hit = {.geomID = RTC_INVALID_GEOMETRY_ID}};
      rtcIntersect1(peer->scene.get(), &context, &query);
      hits[i] = query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? ForestHit{}
                                                            : ForestHit{query.hit.primID, query.ray.tfar};
    }
  };
}

}  // namespace vicinity::bench
