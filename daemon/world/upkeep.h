#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "daemon/world/world.h"

namespace vicinity {

// A thread that saves derived data, ends leases and collects payloads. Failures are logged, and tried again.
class Upkeep {
 public:
  // `world` must outlive it.
  Upkeep(World& world, std::chrono::seconds lease);
  // Cuts a collection short, and saves once more.
  ~Upkeep();

 private:
  void Work();

  World& world_;
  const std::chrono::seconds lease_;
  std::mutex mutex_;
  std::condition_variable stopped_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace vicinity
