#include "sdk/src/sizing.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_format.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::sdk {
namespace {

uint64_t MostSlots(const Layout& layout, uint64_t max_bytes) {
  const uint64_t buffers = max_bytes / layout.info.slot_bytes;
  return std::min(kMaxRegionSlots,
                  buffers - std::min<uint64_t>(buffers, SpareBuffers(layout.info.slot_bytes)));
}

uint64_t SlotsNeeded(const Layout& layout, const vic_settings& settings, std::span<const Reach> viewers) {
  return settings.streaming == VIC_STREAMING_OFF ? WholeWorldSlots(layout.grid)
                                                 : RequiredSlots(layout.grid, viewers);
}

// The subject of "... needs N slots".
std::string Cause(const vic_settings& settings, std::span<const Reach> viewers) {
  if (settings.streaming == VIC_STREAMING_OFF || viewers.empty()) return "The whole world";
  const uint32_t distance = std::ranges::max(viewers, {}, &Reach::distance).distance;
  return viewers.size() == 1 ? absl::StrFormat("Distance %d", distance)
                             : absl::StrFormat("Distance %d for %d viewers", distance, viewers.size());
}

const char* Remedy(const vic_settings& settings) {
  return settings.streaming == VIC_STREAMING_OFF ? "turn streaming on" : "lower distance";
}

}  // namespace

absl::StatusOr<uint32_t> PoolSlots(const Layout& layout, const vic_settings& settings,
                                   std::span<const Reach> viewers, uint64_t max_bytes) {
  if (layout.info.layer_count == 0) return 0;
  const uint64_t needed = SlotsNeeded(layout, settings, viewers);
  const bool fixed = settings.region_slots != 0;
  const uint64_t cap = settings.max_region_slots != 0 ? settings.max_region_slots : UINT64_MAX;
  const uint64_t slots = fixed ? settings.region_slots : std::min(needed, cap);
  if (slots > MostSlots(layout, max_bytes)) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("%s needs %d region slots of %s each, and there is memory for %d (the pool is "
                        "limited to %s and %d slots). Choose fewer layers, or %s.",
                        fixed ? "The fixed pool" : Cause(settings, viewers), slots,
                        FormatBytes(layout.info.slot_bytes), MostSlots(layout, max_bytes),
                        FormatBytes(max_bytes), kMaxRegionSlots, fixed ? "lower slots" : Remedy(settings)));
  }
  // A small pool does not make the daemon's list of claims any shorter.
  if (settings.streaming == VIC_STREAMING_OFF && needed > kMaxRegionSlots) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "The whole world is %d regions and the limit is %d. Turn streaming on.", needed, kMaxRegionSlots));
  }
  for (const Reach& reach : viewers) VIC_RETURN_IF_ERROR(reach.ValidateFor(layout.grid));
  return static_cast<uint32_t>(slots);
}

uint32_t FallbackSlots(const Layout& layout, uint64_t max_bytes) {
  const Reach modest;
  return static_cast<uint32_t>(
      std::min(RequiredSlots(layout.grid, {&modest, 1}), MostSlots(layout, max_bytes)));
}

std::string OverBudgetAdvice(const Layout& layout, const vic_settings& settings,
                             std::span<const Reach> viewers, uint32_t slots) {
  // The hysteresis ring gives way to what is wanted, so it is left out of what is needed.
  std::vector<Reach> bare(viewers.begin(), viewers.end());
  for (Reach& reach : bare) reach.hysteresis = 0;
  const uint64_t wanted = SlotsNeeded(layout, settings, bare);
  if (wanted <= slots) {
    return absl::StrFormat(
        "%s needs %d region slots with its hysteresis ring and the pool has %d, so some regions come late. "
        "Raise slots or %s.",
        Cause(settings, viewers), SlotsNeeded(layout, settings, viewers), slots, Remedy(settings));
  }
  const int32_t reached = bare.size() == 1 && settings.streaming != VIC_STREAMING_OFF
                              ? MaxDistance(layout.grid, bare[0], slots)
                              : -1;
  return absl::StrFormat("%s needs %d region slots and the pool has %d, so %s. Raise slots or %s.",
                         Cause(settings, viewers), wanted, slots,
                         reached >= 0 ? absl::StrFormat("detail stops at distance %d", reached)
                                      : "the farthest regions are left out",
                         Remedy(settings));
}

bool MayLackRegionSlots(const Layout& layout, const vic_settings& settings, std::span<const Reach> viewers,
                        uint32_t slots) {
  return layout.info.layer_count > 0 && SlotsNeeded(layout, settings, viewers) > slots;
}

std::string AreaBudgetAdvice(const vic_settings& settings) {
  return absl::StrFormat(
      "Areas and batches need room in area_slots (%d), batch_slots (%d), batch_bytes (%s), asset_slots (%d) "
      "and "
      "asset_bytes (%s).",
      settings.area_slots, settings.batch_slots, FormatBytes(settings.batch_bytes), settings.asset_slots,
      FormatBytes(settings.asset_bytes));
}

std::string ObjectBudgetAdvice(uint32_t slots, uint64_t bytes) {
  return absl::StrFormat(
      "Objects that do not fit in %d object slots and %s are left out, the farthest first. Raise "
      "object_slots or object_bytes, or narrow the rules.",
      slots, FormatBytes(bytes));
}

}  // namespace vicinity::sdk
