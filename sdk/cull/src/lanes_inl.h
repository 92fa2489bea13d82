// Vectors of up to eight lanes. Highway reads this once for each instruction set, so the guard toggles.
#if defined(VICINITY_CULL_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VICINITY_CULL_LANES_INL_H
#undef VICINITY_CULL_LANES_INL_H
#else
#define VICINITY_CULL_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

#include "sdk/cull/src/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace vicinity::culling::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kLanes>;
using Ints = hn::RebindToSigned<Floats>;

HWY_INLINE uint32_t Bits(hn::Mask<Floats> mask) {
  std::array<uint8_t, 8> bits{};
  hn::StoreMaskBits(Floats(), mask, bits.data());
  return bits[0];
}

}  // namespace vicinity::culling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
