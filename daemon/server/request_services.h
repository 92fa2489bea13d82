// The Edit and Inspect services. Their calls are rare and may block, so they run on gRPC's own threads.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "daemon/server/metrics.h"
#include "daemon/world/world.h"

namespace grpc {
class Service;
}

namespace vicinity {

// What those calls need of the daemon. All are called from their threads.
struct RequestHooks {
  // The daemon does not exit for being idle while the result lives.
  std::function<std::shared_ptr<void>()> keep_awake;
  // Returns once every client has been told.
  std::function<void()> terrain_replaced;
  std::function<v1::GetStatusResponse()> status;
  std::function<void()> stop;
};

std::vector<std::unique_ptr<grpc::Service>> MakeRequestServices(World& world, Metrics& metrics,
                                                                const RequestHooks& hooks);

}  // namespace vicinity
