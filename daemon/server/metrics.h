#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "proto/item_key.h"
#include "vicinity/v1/inspect.pb.h"

namespace vicinity {

// The daemon's Prometheus metrics; docs/daemon.md lists them. The only label is the kind of item. Any
// thread.
class Metrics {
 public:
  // What the gauges are worked out from, at each scrape.
  struct Snapshot {
    v1::GetStatusResponse status;
    uint64_t cache_hits = 0;
    uint64_t cache_misses = 0;
  };

  explicit Metrics(std::function<Snapshot()> take_snapshot);
  ~Metrics();

  // Starts serving /metrics on HOST:PORT, and returns the URL. The server cannot be stopped in less than
  // two seconds, so it is left running, empty, when this object goes.
  absl::StatusOr<std::string> Serve(const std::string& address);
  // In the text format.
  std::string Render() const;

  void CountSent(uint64_t bytes);
  void CountWasted(uint64_t bytes);
  void CountMoves(uint64_t count);
  void CountFailure(ItemKind kind);
  void ObserveArrival(ItemKind kind, std::chrono::duration<double> wait);
  void ObserveEdit(bool applied, std::chrono::duration<double> time);
  void ObserveLoopLag(std::chrono::duration<double> lag);

 private:
  class Collector;
  const std::shared_ptr<Collector> collector_;
};

}  // namespace vicinity
