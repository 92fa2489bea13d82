#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace vicinity {

// One thread, at a low priority, for the baking that clients wait for. It is apart from the loop's workers so
// that no bake delays a read. Any thread.
class Baker {
 public:
  Baker();
  // Drops the jobs that have not begun.
  ~Baker();

  // Jobs run in the order added.
  void Add(std::function<void()> job);
  // Running or waiting.
  size_t unfinished() const;

 private:
  void Work();

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  bool running_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace vicinity
