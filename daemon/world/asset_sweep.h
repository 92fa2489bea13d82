// Finds and deletes the assets that nothing uses. Any thread.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "daemon/world/world.h"

namespace vicinity {

// Those that no mark, attachment or model leads to, nor an object of one of `overlays`, which may include the
// base. The other arguments are of one moment.
absl::StatusOr<std::vector<ItemKey>> UnusedAssets(const Snapshot& snapshot, const View& base,
                                                  std::span<const std::string> overlays);
// Deletes those that neither the base nor any overlay uses. Edits wait for it.
absl::Status SweepAssets(World& world);

}  // namespace vicinity
