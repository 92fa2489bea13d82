// The records of assets. Any thread.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "daemon/space/description.h"
#include "daemon/store/store.h"
#include "vicinity/v1/area.pb.h"

namespace vicinity {

// Empty if there is none.
absl::StatusOr<std::optional<v1::Asset>> FindAsset(const Store& store, const ItemKey& key);
Lookup DescribeAsset(const Store& store, const ItemKey& key);

// Calls `take` with each part's data, until that fails.
absl::Status ReadAssetData(const Store& store, const v1::Asset& asset,
                           absl::FunctionRef<absl::Status(std::string)> take);

}  // namespace vicinity
