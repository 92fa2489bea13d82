#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace vicinity::cli {

// The libuv loop of `apply --watch`, as blocking calls for one thread. While it exists, SIGINT and SIGTERM do
// not end the process, but make these calls return false.
class WatchLoop {
 public:
  static absl::StatusOr<std::unique_ptr<WatchLoop>> Make();
  WatchLoop(const WatchLoop&) = delete;
  WatchLoop& operator=(const WatchLoop&) = delete;
  ~WatchLoop();

  // Runs `work` on another thread and waits for it. After false it may still be running, so the caller must
  // end the process without unwinding.
  bool Run(std::function<void()> work);

  // Waits for `time`, or until anything happens in one of `folders`. Those that cannot be watched are left
  // out.
  bool Wait(std::chrono::milliseconds time, const std::vector<std::string>& folders = {});

 private:
  struct State;
  WatchLoop();

  // Until a callback wakes it.
  bool Spin();

  const std::unique_ptr<State> state_;
};

}  // namespace vicinity::cli
