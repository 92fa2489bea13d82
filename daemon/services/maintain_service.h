#pragma once

#include <memory>

#include "daemon/server/request_hooks.h"
#include "daemon/world/world.h"

namespace vicinity {

std::unique_ptr<grpc::Service> MakeMaintainService(World& world, const RequestHooks& hooks);

}  // namespace vicinity
