#pragma once

#include <functional>
#include <thread>

#include "absl/status/status.h"
#include "common/os.h"

namespace vicinity::survey {

// Runs long work at a low priority, and waits for it. That takes a thread of its own, since one that has
// lowered its priority cannot raise it again.
inline absl::Status InBackground(const char* thread_name, const std::function<absl::Status()>& work) {
  absl::Status status;
  std::thread([&] {
    os::NameThread(thread_name);
    os::LowerThreadPriority();
    status = work();
    os::TrimMemory();
  }).join();
  return status;
}

}  // namespace vicinity::survey
