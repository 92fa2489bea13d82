// Short forms of prometheus-cpp's builders.
#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <array>
#include <cstddef>

namespace vicinity {

inline auto& Counters(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

inline auto& Gauges(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
}

inline auto& Histograms(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
}

// The buckets of all but imports and commits.
inline prometheus::Histogram::BucketBoundaries ShortSeconds() {
  return {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10};
}

// One series for each of a label's values, in their order. All exist from the start, so that increase() sees
// the first event too.
template <typename Metric, size_t kCount, typename... Arguments>
std::array<Metric*, kCount> ForEachValue(prometheus::Family<Metric>& family, const char* label,
                                         const std::array<const char*, kCount>& values,
                                         const Arguments&... arguments) {
  std::array<Metric*, kCount> series{};
  for (size_t i = 0; i < kCount; ++i) series[i] = &family.Add({{label, values[i]}}, arguments...);
  return series;
}

}  // namespace vicinity
