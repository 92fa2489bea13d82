#pragma once

#include <memory>

#include "daemon/server/request_hooks.h"

namespace vicinity {

// Its calls block, so they run on gRPC's own threads.
std::unique_ptr<grpc::Service> MakeTraceService(const RequestHooks& hooks);

}  // namespace vicinity
