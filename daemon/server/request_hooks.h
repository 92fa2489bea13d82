#pragma once

#include <functional>
#include <memory>

#include "daemon/server/metrics.h"

namespace grpc {
class Service;
}

namespace vicinity {

// What the Edit and Inspect services need of the daemon. All are called from their threads.
struct RequestHooks {
  // The daemon does not exit for being idle while the result lives.
  std::function<std::shared_ptr<void>()> keep_awake;
  std::function<v1::GetStatusResponse()> status;
  std::function<void()> stop;
};

}  // namespace vicinity
