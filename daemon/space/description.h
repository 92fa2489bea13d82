#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/hash.h"
#include "proto/item_key.h"

namespace vicinity {

// One revision of an item, without its payloads: see Item in stream.proto.
struct Description {
  uint64_t revision = 0;
  uint64_t bytes = 0;
  std::string header;
  std::vector<ContentHash> parts;
  // Items that depend on one another, directly or not, form a group and are shown and hidden as one.
  std::vector<ItemKey> dependencies;
  std::vector<ItemKey> replaces;
  // An update of it shows nothing twice: the members of its group that it has lost are hidden as the new ones
  // are shown, and what it ceases to replace is not shown meanwhile.
  bool swaps_members = false;
  // What it depends on is still there for a while after it has changed, so an outdated revision does no harm.
  bool lasting_links = false;
  // It stays hidden under this one, even while the client has a revision of that which does not say so.
  std::optional<ItemKey> replaced_by;
  // For messages, where keys do not say enough: the name of this item or of one of its dependencies.
  std::string (*name)(const Description& own, const ItemKey& key) = nullptr;
};

using DescriptionPtr = std::shared_ptr<const Description>;
// Null if the item does not exist.
using Lookup = absl::StatusOr<DescriptionPtr>;
using Payload = std::shared_ptr<const std::string>;
using Time = std::chrono::steady_clock::time_point;

}  // namespace vicinity
