// What both ends know about areas: their keys, extents and limits. See Area in area.proto.
#pragma once

#include <cstddef>
#include <cstdint>
#include <glm/vec3.hpp>
#include <string>
#include <string_view>

#include "proto/item_key.h"

namespace vicinity {

inline constexpr size_t kMaxAreaDepth = 64;
inline constexpr size_t kMaxAreaObjects = 60000;
inline constexpr size_t kMaxControlledAreas = 1 << 20;
inline constexpr size_t kMaxGroupsOff = 1 << 16;

// Does not allocate.
ItemKey AreaKey(std::string_view name);
inline ItemKey StandInKey(const ItemKey& area) { return {ItemKind::kBatch, area.high, area.low}; }
inline ItemKey AreaOfStandIn(const ItemKey& batch) { return {ItemKind::kArea, batch.high, batch.low}; }

// For messages: area "inn".
std::string AreaName(std::string_view name);

// The values are those of the protocol.
enum class AreaMode : uint8_t { kAutomatic = 0, kOpen = 1, kClosed = 2 };

// A sphere or a box around a mark. Points are relative to the mark.
struct Extent {
  // How far outside it a point is; negative inside. It changes by no more than the point moves.
  double Gap(const glm::dvec3& point) const;
  // No point of it is farther from the mark.
  double Reach() const;

  bool box = false;
  glm::dvec3 half{0};  // All three are a sphere's radius.
};

}  // namespace vicinity
