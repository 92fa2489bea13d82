#pragma once

#include <cstdint>
#include <optional>

#include "proto/item_key.h"

namespace vicinity {

// A batch of instances: one square of one tier of a family of models. See daemon/bake/lod_plan.h.
struct BatchId {
  static constexpr int kFamilyBits = 19;
  static constexpr int kTierBits = 5;
  // In the upper 40 bits of ItemKey::high, where a stand-in has a hash.
  static constexpr uint64_t kMark = 0xBA7C4ED000;

  uint32_t family = 0;
  uint32_t tier = 0;
  int32_t x = 0;
  int32_t z = 0;

  // Empty for a stand-in, and for other kinds.
  static std::optional<BatchId> FromKey(const ItemKey& key) {
    if (key.kind != ItemKind::kBatch || key.high >> (kFamilyBits + kTierBits) != kMark) return std::nullopt;
    const auto bits = static_cast<uint32_t>(key.high);
    return BatchId{bits >> kTierBits & ((1U << kFamilyBits) - 1), bits & ((1U << kTierBits) - 1),
                   static_cast<int32_t>(key.low >> 32), static_cast<int32_t>(key.low)};
  }
  ItemKey key() const {
    return {ItemKind::kBatch, (kMark << kFamilyBits | family) << kTierBits | tier,
            uint64_t{static_cast<uint32_t>(x)} << 32 | static_cast<uint32_t>(z)};
  }
};

}  // namespace vicinity
