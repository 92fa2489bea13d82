#pragma once

#include <cstdint>
#include <vector>

#include "daemon/store/figures.h"
#include "vicinity/v1/inspect.pb.h"

namespace prometheus {
struct MetricFamily;
}

namespace vicinity {

// What the gauges are worked out from, at each scrape.
struct DaemonState {
  v1::GetStatusResponse status;
  StoreFigures store;
  uint64_t cache_hits = 0;
  uint64_t cache_misses = 0;
  uint64_t batch_cache_capacity_bytes = 0;
  uint64_t unfinished_bakes = 0;
};

std::vector<prometheus::MetricFamily> CollectState(const DaemonState& state);

}  // namespace vicinity
