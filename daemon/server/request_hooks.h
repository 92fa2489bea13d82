#pragma once

#include <functional>
#include <memory>

#include "absl/functional/function_ref.h"
#include "daemon/server/metrics.h"

namespace grpc {
class Service;
}

namespace vicinity {

class StreamService;

// What the services other than Stream need of the daemon. All are called from their threads.
struct RequestHooks {
  // The daemon does not exit for being idle while the result lives.
  std::function<std::shared_ptr<void>()> keep_awake;
  std::function<v1::GetStatusResponse()> status;
  // Runs the function on the loop, and waits. False if the daemon is stopping, and it did not run.
  std::function<bool(absl::FunctionRef<void(StreamService&)>)> on_loop;
  std::function<void()> stop;
};

}  // namespace vicinity
