#pragma once

#include <memory>

#include "daemon/server/request_hooks.h"

namespace vicinity {

struct Services;

// Its calls block, so they run on gRPC's own threads.
std::unique_ptr<grpc::Service> MakeSurveyService(const Services& services, const RequestHooks& hooks);

}  // namespace vicinity
