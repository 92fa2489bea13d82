#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/status/status.h"

namespace vicinity {

// Threads for encoding and baking, at a low priority so that streaming goes first. One caller at a time.
class BakePool {
 public:
  using Job = std::function<absl::Status()>;

  explicit BakePool(size_t threads);
  // Waits for the jobs that are running.
  ~BakePool();

  // Blocks until a thread is about to be free, which bounds the memory in jobs. Once any job has failed, runs
  // nothing more and returns that error.
  absl::Status Run(Job job);
  // Waits for all jobs, and returns the first error.
  absl::Status Drain();

 private:
  void Work();

  std::mutex mutex_;
  std::condition_variable changed_;
  Job next_;
  size_t running_ = 0;
  bool stopping_ = false;
  absl::Status error_;
  std::vector<std::thread> threads_;
};

}  // namespace vicinity
