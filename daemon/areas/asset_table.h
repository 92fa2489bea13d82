// The records of assets. Any thread.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "daemon/store/store.h"
#include "daemon/stream/item.h"
#include "vicinity/v1/area.pb.h"

namespace vicinity {

class World;

// Empty if there is none.
absl::StatusOr<std::optional<v1::Asset>> FindAsset(const Store& store, const ItemKey& key);
Lookup DescribeAsset(const Store& store, const ItemKey& key);

// Calls `take` with each part's data, until that fails.
absl::Status ReadAssetData(const Store& store, const v1::Asset& asset,
                           absl::FunctionRef<absl::Status(std::string)> take);

// Deletes those that no mark, attachment, model or object leads to, in the base or any overlay. Edits wait
// for it.
absl::Status SweepAssets(World& world);

}  // namespace vicinity
