#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

namespace vicinity {

// The values are those of the protocol and the C ABI.
enum class ItemKind : uint8_t { kRegion = 1, kArea = 2, kObject = 3, kBatch = 4, kAsset = 5 };

inline constexpr std::array kItemKinds = {ItemKind::kRegion, ItemKind::kArea, ItemKind::kObject,
                                          ItemKind::kBatch, ItemKind::kAsset};
// The size of an array indexed by kind. Index 0 is no kind.
inline constexpr size_t kKindCount = kItemKinds.size() + 1;

const char* KindName(ItemKind kind);

// Names an item of any kind. What the two words mean is the kind's business.
struct ItemKey {
  ItemKind kind{};
  uint64_t high = 0;
  uint64_t low = 0;

  friend auto operator<=>(const ItemKey&, const ItemKey&) = default;
  template <typename H>
  friend H AbslHashValue(H state, const ItemKey& key) {
    return H::combine(std::move(state), key.kind, key.high, key.low);
  }
};

struct RegionId {
  int32_t level = 0;
  int32_t x = 0;
  int32_t z = 0;

  static RegionId FromKey(const ItemKey& key) {
    return {static_cast<int32_t>(key.high), static_cast<int32_t>(key.low >> 32),
            static_cast<int32_t>(key.low)};
  }
  ItemKey key() const {
    return {ItemKind::kRegion, static_cast<uint64_t>(level),
            uint64_t{static_cast<uint32_t>(x)} << 32 | static_cast<uint32_t>(z)};
  }
  RegionId Parent() const { return {level + 1, x >> 1, z >> 1}; }
  // Bit 0 of `quadrant` is +X and bit 1 is +Z.
  RegionId Child(int quadrant) const { return {level - 1, x * 2 + (quadrant & 1), z * 2 + (quadrant >> 1)}; }

  friend auto operator<=>(const RegionId&, const RegionId&) = default;
  template <typename H>
  friend H AbslHashValue(H state, const RegionId& id) {
    return H::combine(std::move(state), id.level, id.x, id.z);
  }
};

// For messages: "region 0/3/-2".
std::string ItemName(const ItemKey& key);

}  // namespace vicinity
