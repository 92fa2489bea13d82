// Culling without a tree: one SIMD pass over the bounds of every instance.
#include <memory>

#include "bench/forest_scene.h"

// Highway compiles this file once for each instruction set and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/flat_culler.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vicinity::bench::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)

namespace hn = hwy::HWY_NAMESPACE;

// `columns` has the centres and then the half extents, padded to whole vectors. Each list gets the instances
// of one LOD.
void Scan(const std::array<std::vector<float>, 6>& columns, const ForestCamera& camera,
          std::array<int32_t*, kForestLodDistances.size()>& lists) {
  const hn::ScalableTag<float> d;
  const hn::RebindToSigned<decltype(d)> di;
  const glm::vec3 eye(camera.eye);
  std::array<glm::vec4, 6> planes{};
  for (size_t i = 0; i < planes.size(); ++i) planes[i] = camera.planes[i];
  for (size_t first = 0; first < columns[0].size(); first += hn::Lanes(d)) {
    auto squared = hn::Zero(d);
    HWY_UNROLL(3)
    for (int axis = 0; axis < 3; ++axis) {
      const auto offset = hn::Abs(hn::Sub(hn::LoadU(d, &columns[axis][first]), hn::Set(d, eye[axis])));
      const auto gap = hn::Max(hn::Sub(offset, hn::LoadU(d, &columns[axis + 3][first])), hn::Zero(d));
      squared = hn::MulAdd(gap, gap, squared);
    }
    auto left = hn::Le(squared, hn::Set(d, kForestLodDistances.back() * kForestLodDistances.back()));
    for (size_t i = 0; i < planes.size() && !hn::AllFalse(d, left); ++i) {
      auto height = hn::Set(d, planes[i].w);
      HWY_UNROLL(3)
      for (int axis = 0; axis < 3; ++axis) {
        const auto normal = hn::Set(d, planes[i][axis]);
        height = hn::MulAdd(normal, hn::LoadU(d, &columns[axis][first]), height);
        height = hn::MulAdd(hn::Abs(normal), hn::LoadU(d, &columns[axis + 3][first]), height);
      }
      left = hn::And(left, hn::Ge(height, hn::Zero(d)));
    }
    for (size_t lod = 0; lod < lists.size() && !hn::AllFalse(d, left); ++lod) {
      const auto within = hn::Le(squared, hn::Set(d, kForestLodDistances[lod] * kForestLodDistances[lod]));
      lists[lod] += hn::CompressStore(hn::Iota(di, static_cast<int32_t>(first)),
                                      hn::RebindMask(di, hn::And(left, within)), di, lists[lod]);
      left = hn::AndNot(within, left);
    }
  }
}

}  // namespace vicinity::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vicinity::bench {

HWY_EXPORT(Scan);

Culler MakeFlatCuller(const ForestScene& forest) {
  constexpr size_t kMostLanes = 64;
  const size_t padded = (forest.instances().size() / kMostLanes + 1) * kMostLanes;
  std::array<std::vector<float>, 6> columns;
  for (int axis = 0; axis < 3; ++axis) {
    for (const ForestInstance& instance : forest.instances()) {
      columns[axis].push_back((instance.bounds.max[axis] + instance.bounds.min[axis]) / 2);
      columns[axis + 3].push_back((instance.bounds.max[axis] - instance.bounds.min[axis]) / 2);
    }
    columns[axis].resize(padded, 1e9F);
    columns[axis + 3].resize(padded, 0);
  }
  std::array<std::vector<int32_t>, kForestLodDistances.size()> lists;
  lists.fill(std::vector<int32_t>(padded + kMostLanes));
  return [columns, lists](const ForestCamera& camera, std::vector<uint8_t>* lods) mutable {
    std::array<int32_t*, kForestLodDistances.size()> ends{};
    for (size_t lod = 0; lod < ends.size(); ++lod) ends[lod] = lists[lod].data();
    HWY_DYNAMIC_DISPATCH(Scan)(columns, camera, ends);
    for (size_t lod = 0; lod < ends.size() && lods != nullptr; ++lod) {
      for (const int32_t* index = lists[lod].data(); index != ends[lod]; ++index)
        (*lods)[*index] = static_cast<uint8_t>(lod);
    }
  };
}

}  // namespace vicinity::bench
#endif
