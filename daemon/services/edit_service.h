#pragma once

#include <memory>

#include "daemon/server/request_hooks.h"
#include "daemon/world/world.h"

namespace vicinity {

// Its calls block, so they run on gRPC's own threads.
std::unique_ptr<grpc::Service> MakeEditService(World& world, Metrics& metrics, uint64_t upload_bytes,
                                               const RequestHooks& hooks);

}  // namespace vicinity
