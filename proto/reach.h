// Which regions a viewer's settings ask for. The daemon claims by these rules and the SDK sizes its pool by
// them.
#pragma once

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "proto/grid.h"

namespace vicinity {

inline constexpr uint32_t kMaxDistance = 4096;
inline constexpr uint32_t kMaxHysteresis = 16;
// The most slots in a region pool, and the most regions that one viewer may claim.
inline constexpr uint64_t kMaxRegionSlots = 262144;

struct Reach {
  uint32_t distance = 4;
  uint32_t hysteresis = 1;
  bool circle = false;
  uint32_t levels = 0;  // 0 is all.
  double required_radius = 0;
  double lookahead_seconds = 0;
  bool opens_areas = true;
  double lod_scale = 1;
  double lod_interval = 0;
  double lod_hysteresis = 0;

  // Checks what does not depend on the terrain.
  absl::Status Validate() const;
  // Checks that a viewer's claims on this terrain stay within kMaxRegionSlots.
  absl::Status ValidateFor(const Grid& grid) const;

  friend bool operator==(const Reach&, const Reach&) = default;
};

// A square or circle of regions, as offsets from the viewer's region.
struct Window {
  int64_t radius = 0;
  bool circle = false;

  // The x offsets in row `dz`.
  Range Row(int64_t dz) const;
  friend bool operator==(const Window&, const Window&) = default;
};

// The regions of a level that are wanted, and those that are retained. Each coarser level wants the parent of
// everything that the finer one retains.
Window WantedWindow(const Reach& reach, int level);
Window RetainedWindow(const Reach& reach, int level);

int LevelsInUse(const Grid& grid, const Reach& reach);
// Whether `level` is wanted from edge to edge, wherever the viewer is.
bool CoversWorld(const Grid& grid, const Reach& reach, int level);

// The required radius, cut down to a quarter of a region less than what the wanted window always holds.
double RequiredRadius(const Grid& grid, const Reach& reach);

// Slots that hold everything these viewers can retain, wherever they are.
uint64_t RequiredSlots(const Grid& grid, std::span<const Reach> viewers);
// Slots that hold every region of every level. Saturates far above kMaxRegionSlots.
uint64_t WholeWorldSlots(const Grid& grid);
// The largest distance at which one viewer, otherwise like `reach`, needs at most `slots`; -1 if there is
// none.
int32_t MaxDistance(const Grid& grid, Reach reach, uint64_t slots);

}  // namespace vicinity
