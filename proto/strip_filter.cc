#include "proto/strip_filter.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

// Highway compiles this file once for each instruction set and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "proto/strip_filter.cc"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vicinity::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)

namespace hn = hwy::HWY_NAMESPACE;

// Only whole cache lines go past the caches: a part of one would cost far more than it saves.
HWY_INLINE void WriteRow(const std::byte* from, size_t bytes, const RowsOut& out, size_t row) {
  constexpr size_t kLine = 64;
  const hn::CappedTag<uint8_t, kLine> tag;
  const auto* in = reinterpret_cast<const uint8_t*>(from);
  auto* to = reinterpret_cast<uint8_t*>(out.first + row * out.pitch);
  size_t done = 0;
  if (out.read_back == ReadBack::kLater) {
    done = std::min(bytes, (0 - reinterpret_cast<uintptr_t>(to)) % kLine);
    std::memcpy(to, in, done);
    for (const size_t end = bytes - (bytes - done) % kLine; done < end; done += hn::Lanes(tag))
      hn::Stream(hn::LoadU(tag, in + done), tag, to + done);
  }
  std::memcpy(to + done, in + done, bytes - done);
}

template <typename D>
HWY_INLINE auto LoadPlane(D tag, const uint8_t* plane) {
  if constexpr (sizeof(hn::TFromD<D>) == 1) {
    return hn::LoadU(tag, plane);
  } else {
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<uint8_t, D>(), plane));
  }
}

// Restores one vector of samples in the place of those above them.
template <typename D, typename T = hn::TFromD<D>>
HWY_INLINE void UnfilterVector(D tag, const uint8_t* planes, size_t plane_size, T* above) {
  auto zigzag = LoadPlane(tag, planes);
  if constexpr (sizeof(T) >= 2)
    zigzag = hn::Or(zigzag, hn::ShiftLeft<8>(LoadPlane(tag, planes + plane_size)));
  if constexpr (sizeof(T) == 4) {
    zigzag = hn::Or(zigzag, hn::ShiftLeft<16>(LoadPlane(tag, planes + 2 * plane_size)));
    zigzag = hn::Or(zigzag, hn::ShiftLeft<24>(LoadPlane(tag, planes + 3 * plane_size)));
  }
  const auto sign = hn::Sub(hn::Zero(tag), hn::And(zigzag, hn::Set(tag, 1)));
  const auto sample = hn::Add(hn::LoadU(tag, above), hn::Xor(hn::ShiftRight<1>(zigzag), sign));
  hn::StoreU(sample, tag, above);
}

template <typename T>
void UnfilterAs(const std::byte* planes, const StripShape& shape, const RowsOut& out, std::byte* above) {
  const hn::ScalableTag<T> wide;
  const hn::CappedTag<T, 1> single;
  const size_t width = shape.width;
  const size_t plane_size = width * shape.rows;
  auto* previous = reinterpret_cast<T*>(above);
  std::memset(above, 0, shape.row_bytes());
  for (size_t row = 0; row < shape.rows; ++row) {
    const uint8_t* in = reinterpret_cast<const uint8_t*>(planes) + row * width;
    size_t x = 0;
    for (; x + hn::Lanes(wide) <= width; x += hn::Lanes(wide)) {
      UnfilterVector(wide, in + x, plane_size, previous + x);
    }
    for (; x < width; ++x) UnfilterVector(single, in + x, plane_size, previous + x);
    WriteRow(above, shape.row_bytes(), out, row);
  }
  hwy::FlushStream();
}

void Unfilter(const std::byte* planes, const StripShape& shape, const RowsOut& out, std::byte* above) {
  if (shape.sample_bytes == 4) return UnfilterAs<uint32_t>(planes, shape, out, above);
  if (shape.sample_bytes == 2) return UnfilterAs<uint16_t>(planes, shape, out, above);
  UnfilterAs<uint8_t>(planes, shape, out, above);
}

void Copy(const std::byte* samples, const StripShape& shape, const RowsOut& out) {
  for (size_t row = 0; row < shape.rows; ++row)
    WriteRow(samples + row * shape.row_bytes(), shape.row_bytes(), out, row);
  hwy::FlushStream();
}

}  // namespace vicinity::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vicinity {
namespace {

template <typename T>
void FilterAs(const std::byte* samples, const StripShape& shape, std::byte* planes) {
  const size_t count = shape.width * shape.rows;
  for (size_t i = 0; i < count; ++i) {
    T sample = 0;
    T above = 0;
    std::memcpy(&sample, samples + i * sizeof(T), sizeof(T));
    if (i >= shape.width) std::memcpy(&above, samples + (i - shape.width) * sizeof(T), sizeof(T));
    const T delta = sample - above;
    const T zigzag = (delta << 1) ^ (0 - (delta >> (8 * sizeof(T) - 1)));
    for (size_t plane = 0; plane < sizeof(T); ++plane) {
      planes[plane * count + i] = static_cast<std::byte>(zigzag >> (8 * plane));
    }
  }
}

}  // namespace

HWY_EXPORT(Unfilter);
HWY_EXPORT(Copy);

void FilterRows(const std::byte* samples, const StripShape& shape, std::byte* planes) {
  if (shape.sample_bytes == 4) return FilterAs<uint32_t>(samples, shape, planes);
  if (shape.sample_bytes == 2) return FilterAs<uint16_t>(samples, shape, planes);
  FilterAs<uint8_t>(samples, shape, planes);
}

void UnfilterRows(const std::byte* planes, const StripShape& shape, const RowsOut& out, std::byte* above) {
  HWY_DYNAMIC_DISPATCH(Unfilter)(planes, shape, out, above);
}

void CopyRows(const std::byte* samples, const StripShape& shape, const RowsOut& out) {
  HWY_DYNAMIC_DISPATCH(Copy)(samples, shape, out);
}

}  // namespace vicinity
#endif
