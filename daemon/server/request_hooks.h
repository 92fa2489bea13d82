#pragma once

#include <functional>

#include "absl/functional/function_ref.h"
#include "daemon/server/call_limits.h"
#include "daemon/server/metrics.h"

namespace grpc {
class Service;
}

namespace vicinity {

class StreamService;

// What the services other than Stream need of the daemon. All are called from their threads.
struct RequestHooks {
  // Runs a call, unless that would pass its kind's limit. Meanwhile the daemon does not exit for being idle.
  std::function<absl::Status(CallKind, absl::FunctionRef<absl::Status()>)> serve;
  std::function<v1::GetStatusResponse()> status;
  // Runs the function on the loop, and waits. False if the daemon is stopping, and it did not run.
  std::function<bool(absl::FunctionRef<void(StreamService&)>)> on_loop;
  std::function<void()> stop;
};

}  // namespace vicinity
