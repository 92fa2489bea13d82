// The records of assets. Any thread.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "daemon/store/store.h"
#include "daemon/stream/item.h"
#include "vicinity/v1/area.pb.h"

namespace vicinity {

struct View;
class World;

// Empty if there is none.
absl::StatusOr<std::optional<v1::Asset>> FindAsset(const Store& store, const ItemKey& key);
Lookup DescribeAsset(const Store& store, const ItemKey& key);

// Calls `take` with each part's data, until that fails.
absl::Status ReadAssetData(const Store& store, const v1::Asset& asset,
                           absl::FunctionRef<absl::Status(std::string)> take);

// Those that no mark, attachment or model leads to, nor an object of one of `overlays`, which may include the
// base. The other arguments are of one moment.
absl::StatusOr<std::vector<ItemKey>> UnusedAssets(const Snapshot& snapshot, const View& base,
                                                  std::span<const std::string> overlays);
// Deletes those that neither the base nor any overlay uses. Edits wait for it.
absl::Status SweepAssets(World& world);

}  // namespace vicinity
