#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "proto/item_key.h"

namespace vicinity {

struct GroupedKey {
  ItemKey key;
  // The end of the key's group, as an index into the same list. A group's members stand together.
  uint32_t group_end = 0;
};

// Lists everything that `starts` leads to, with dependencies before their dependents, except within a group:
// a set of items that all lead to one another, which is in order of kind. `dependencies` is called once for
// each item, and its result must stay valid.
std::vector<GroupedKey> SortIntoGroups(
    std::span<const ItemKey> starts,
    absl::FunctionRef<std::span<const ItemKey>(const ItemKey&)> dependencies);

}  // namespace vicinity
