// The calls of edit.proto that read areas and assets, without the transport. Each goes on until `send` fails.
// They block. Any thread.
#pragma once

#include <functional>

#include "daemon/world/world.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

absl::Status ListAreas(World& world, const v1::ListAreasRequest& request,
                       const std::function<absl::Status(const v1::ListAreasResponse&)>& send);
absl::Status ReadArea(World& world, const v1::ReadAreaRequest& request,
                      const std::function<absl::Status(const v1::ReadAreaResponse&)>& send);
absl::Status ReadAsset(const Store& store, const v1::ItemKey& key,
                       const std::function<absl::Status(const v1::ReadAssetResponse&)>& send);

}  // namespace vicinity
