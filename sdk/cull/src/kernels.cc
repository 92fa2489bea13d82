#include "sdk/cull/src/kernels.h"

#include <bit>

// Highway compiles this file once for each instruction set and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sdk/cull/src/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sdk/cull/src/lanes_inl.h"

HWY_BEFORE_NAMESPACE();
namespace vicinity::culling::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)

// -1 where the mask is set, else 0.
HWY_INLINE hn::Vec<Ints> Ones(hn::Mask<Floats> mask) {
  return hn::BitCast(Ints(), hn::VecFromMask(Floats(), mask));
}

uint32_t Cull(const Boxes& boxes, const Planes& planes, uint32_t doubt, PerLane<int32_t>& crossed) {
  const Floats d;
  uint32_t visible = 0;
  for (size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
    auto least = hn::Zero(d);
    auto cuts = hn::Zero(Ints());
    for (uint32_t rest = doubt; rest != 0; rest &= rest - 1) {
      const int index = std::countr_zero(rest);
      auto high = hn::Set(d, planes[index][3]);
      auto low = high;
      HWY_UNROLL(3)
      for (int axis = 0; axis < 3; ++axis) {
        const auto normal = hn::Set(d, planes[index][axis]);
        const auto a = hn::Mul(normal, hn::LoadU(d, &boxes[axis][lane]));
        const auto b = hn::Mul(normal, hn::LoadU(d, &boxes[axis + 3][lane]));
        high = hn::Add(high, hn::Max(a, b));
        low = hn::Add(low, hn::Min(a, b));
      }
      least = hn::Min(least, high);
      cuts = hn::Or(cuts, hn::And(Ones(hn::Lt(low, hn::Zero(d))), hn::Set(Ints(), 1 << index)));
    }
    hn::StoreU(cuts, Ints(), &crossed[lane]);
    visible |= Bits(hn::Ge(least, hn::Zero(d))) << lane;
  }
  return visible;
}

void Measure(const Boxes& boxes, const std::array<float, 3>& eye, PerLane<float>& nearest,
             PerLane<float>& farthest) {
  const Floats d;
  for (size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
    auto least = hn::Zero(d);
    auto most = least;
    HWY_UNROLL(3)
    for (int axis = 0; axis < 3; ++axis) {
      const auto below = hn::Sub(hn::LoadU(d, &boxes[axis][lane]), hn::Set(d, eye[axis]));
      const auto above = hn::Sub(hn::Set(d, eye[axis]), hn::LoadU(d, &boxes[axis + 3][lane]));
      const auto gap = hn::Max(hn::Max(below, above), hn::Zero(d));
      const auto span = hn::Min(below, above);
      least = hn::MulAdd(gap, gap, least);
      most = hn::MulAdd(span, span, most);
    }
    hn::StoreU(hn::Sqrt(least), d, &nearest[lane]);
    hn::StoreU(hn::Sqrt(most), d, &farthest[lane]);
  }
}

void Choose(const Ladder& ladder, const PerLane<float>& nearest, const PerLane<float>& farthest,
            const PerLane<uint8_t>& before, PerLane<int32_t>& after) {
  const Floats d;
  const Ints di;
  for (size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
    const auto low = hn::LoadU(d, &nearest[lane]);
    const auto high = hn::LoadU(d, &farthest[lane]);
    // At each end of the range, the LOD that it is due and the finest that it may keep.
    auto low_due = hn::Set(di, static_cast<int32_t>(ladder.finest));
    auto low_kept = low_due;
    auto high_due = low_due;
    auto high_kept = low_due;
    for (uint32_t lod = ladder.finest; lod < ladder.count; ++lod) {
      const auto reach = hn::Set(d, ladder.reach[lod]);
      const auto stretched = hn::Set(d, ladder.reach[lod] * ladder.stretch);
      low_due = hn::Sub(low_due, Ones(hn::Gt(low, reach)));
      low_kept = hn::Sub(low_kept, Ones(hn::Gt(low, stretched)));
      high_due = hn::Sub(high_due, Ones(hn::Gt(high, reach)));
      high_kept = hn::Sub(high_kept, Ones(hn::Gt(high, stretched)));
    }
    const auto had = hn::PromoteTo(di, hn::LoadU(hn::Rebind<uint8_t, Ints>(), &before[lane]));
    const auto mixed = hn::Set(di, kMixed);
    const auto finest = hn::Max(low_kept, hn::IfThenZeroElse(hn::Eq(had, mixed), hn::Min(had, low_due)));
    const auto coarsest = hn::Max(high_kept, hn::Min(had, high_due));
    hn::StoreU(hn::IfThenElse(hn::Eq(finest, coarsest), finest, mixed), di, &after[lane]);
  }
}

uint32_t Overlap(const Boxes& boxes, const Sides& box) {
  const Floats d;
  uint32_t touching = 0;
  for (size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
    auto gap = hn::Zero(d);
    for (int axis = 0; axis < 3; ++axis) {
      gap = hn::Max(gap, hn::Sub(hn::LoadU(d, &boxes[axis][lane]), hn::Set(d, box[axis + 3])));
      gap = hn::Max(gap, hn::Sub(hn::Set(d, box[axis]), hn::LoadU(d, &boxes[axis + 3][lane])));
    }
    touching |= Bits(hn::Le(gap, hn::Zero(d))) << lane;
  }
  return touching;
}

void GetKernels(Kernels& kernels) { kernels = {Cull, Measure, Choose, Overlap}; }

}  // namespace vicinity::culling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vicinity::culling {

HWY_EXPORT(GetKernels);

Kernels ChooseKernels() {
  Kernels kernels{};
  HWY_DYNAMIC_DISPATCH(GetKernels)(kernels);
  return kernels;
}

}  // namespace vicinity::culling
#endif
