#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "daemon/interest/interest.h"

namespace vicinity {

// Claims what `policy` does, and with each item the assets listed for it, which belong to no other. Unlike a
// dependency, an asset that fails or has no room does not hold its owner back: ground comes in any case.
Policy WithAttachments(Policy policy, absl::flat_hash_map<ItemKey, std::vector<ItemKey>> assets);

}  // namespace vicinity
