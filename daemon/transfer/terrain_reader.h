#pragma once

#include <functional>

#include "daemon/world/world.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

// ReadTerrain of edit.proto, until `send` fails. Blocks. Any thread.
absl::Status ReadTerrain(World& world, const v1::ReadTerrainRequest& request,
                         const std::function<absl::Status(const v1::ReadTerrainResponse&)>& send);

}  // namespace vicinity
