#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>

#include "daemon/store/store.h"

namespace vicinity {

// Deletes the payloads that no record names.  Any thread.
class Collector {
 public:
  // `write_mutex` is the world's.
  Collector(Store& store, std::mutex& write_mutex) : store_(store), write_mutex_(write_mutex) {}

  // Ends a collection that is under way, and lets none start while the result lives. For whoever relies on a
  // payload that the current records may not name, without the write mutex. Not while holding that.
  std::shared_ptr<void> Pause();

  // Records that named payloads have gone.
  void Request() { requested_ = true; }
  // Collects, if there is cause to and nothing forbids it.
  absl::Status Run();

 private:
  Store& store_;
  std::mutex& write_mutex_;
  std::atomic<bool> requested_ = true;  // The last daemon may have left garbage.
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;
  std::condition_variable ended_;
  int pauses_ = 0;
  bool running_ = false;
};

}  // namespace vicinity
