// How large a pool the game's settings call for. Any thread.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "proto/reach.h"
#include "sdk/src/layout.h"

namespace vicinity::sdk {

// Buffers beyond one for each slot, into which updates are decoded. The buffer that an update replaces is
// busy for some four polls, and a brush on a corner updates four regions in each.
inline uint32_t SpareBuffers(uint64_t slot_bytes) {
  return static_cast<uint32_t>(std::clamp<uint64_t>((32 << 20) / std::max<uint64_t>(1, slot_bytes), 4, 16));
}

// ResourceExhausted, naming the setting to change, if the pool would be larger than `max_bytes` or the slot
// limit.
absl::StatusOr<uint32_t> PoolSlots(const Layout& layout, const vic_settings& settings,
                                   std::span<const Reach> viewers, uint64_t max_bytes);

// A pool to go on with when the one that was asked for has been refused: that of one viewer at a modest
// distance.
uint32_t FallbackSlots(const Layout& layout, uint64_t max_bytes);

// The size of the arena for objects.
inline uint64_t ObjectArenaBytes(const vic_settings& settings) {
  if (settings.object_slots == 0) return 0;
  return settings.object_bytes != 0 ? settings.object_bytes : uint64_t{256} * settings.object_slots;
}

// Whether these viewers can ever be short of region slots.
bool MayLackRegionSlots(const Layout& layout, const vic_settings& settings, std::span<const Reach> viewers,
                        uint32_t slots);

// What to tell the game if a region pool of `slots`, or an object pool, turns out to be too small.
std::string OverBudgetAdvice(const Layout& layout, const vic_settings& settings,
                             std::span<const Reach> viewers, uint32_t slots);
std::string ObjectBudgetAdvice(uint32_t slots, uint64_t bytes);
std::string AreaBudgetAdvice(const vic_settings& settings);

}  // namespace vicinity::sdk
