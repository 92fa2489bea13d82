#pragma once

#include "daemon/survey/pace.h"
#include "daemon/world/world.h"
#include "vicinity/v1/maintain.pb.h"

namespace vicinity {

// As Check in maintain.proto. Any thread.
absl::StatusOr<v1::CheckReport> CheckWorld(World& world, bool repair, survey::Pace& pace);

}  // namespace vicinity
