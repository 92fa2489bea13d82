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

class EditMonitor;
struct DaemonState;

// The daemon's Prometheus metrics; docs/monitoring.md lists them. Every label has a fixed set of values. Any
// thread.
class Metrics {
 public:
  // `read_state` runs at each scrape, on the scraper's thread.
  explicit Metrics(std::function<DaemonState()> read_state);
  ~Metrics();

  // Starts serving /metrics on HOST:PORT, and returns the URL. The server cannot be stopped in less than
  // two seconds, so it is left running, empty, when this object goes.
  absl::StatusOr<std::string> Serve(const std::string& address);
  // In the text format.
  std::string Render() const;

  void CountSent(uint64_t bytes);
  void CountWasted(uint64_t bytes);
  void CountMoves(uint64_t count);
  void CountSentItem(ItemKind kind);
  void CountUnload(ItemKind kind);
  void CountFailure(ItemKind kind);
  void ObserveArrival(ItemKind kind, std::chrono::duration<double> wait);
  void ObserveLoopLag(std::chrono::duration<double> lag);
  EditMonitor& edits();

 private:
  class Collector;
  const std::shared_ptr<Collector> collector_;
};

}  // namespace vicinity
