#include "proto/item_key.h"

#include <array>

#include "absl/strings/str_format.h"

namespace vicinity {

const char* KindName(ItemKind kind) {
  static constexpr std::array<const char*, kKindCount> kNames = {"item",   "region", "area",
                                                                 "object", "batch",  "asset"};
  const auto index = static_cast<size_t>(kind);
  return kNames[index < kKindCount ? index : 0];
}

std::string ItemName(const ItemKey& key) {
  if (key.kind == ItemKind::kRegion) {
    const RegionId id = RegionId::FromKey(key);
    return absl::StrFormat("region %d/%d/%d", id.level, id.x, id.z);
  }
  return absl::StrFormat("%s %x:%x", KindName(key.kind), key.high, key.low);
}

}  // namespace vicinity
