#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "daemon/world/world.h"

namespace vicinity {

// A thread that stores moves, saves derived data, ends leases and collects payloads. Failures are logged, and
// tried again.
class Upkeep {
 public:
  // `world` must outlive it.
  Upkeep(World& world, std::chrono::seconds lease, std::chrono::milliseconds page_out);
  // Cuts a collection short, and saves once more.
  ~Upkeep();

 private:
  void Work();
  absl::Status TidyObjects();

  World& world_;
  const std::chrono::seconds lease_;
  const std::chrono::milliseconds page_out_;
  std::mutex mutex_;
  std::condition_variable stopped_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace vicinity
