// What a game asks of a streamer, so that one piece of code drives and times every side.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>

#include "absl/status/statusor.h"
#include "bench/layout.h"

namespace vicinity::bench {

// Metres, or metres a second.
struct Point {
  double x = 0;
  double z = 0;
};

inline Point MiddleOf(Place place) { return {(place.x + 0.5) * kRegionSize, (place.z + 0.5) * kRegionSize}; }

struct LayerRows {
  const std::byte* first = nullptr;
  size_t pitch = 0;  // Bytes.
};
using RegionRows = std::array<LayerRows, kLayers>;

// Has one viewer, with a square view of kDistance and kHysteresis. Game thread only.
class Streamer {
 public:
  virtual ~Streamer() = default;

  virtual absl::Status MoveTo(Point position, Point velocity) = 0;
  // Makes what has arrived resident, within the budget of loads, and gets each new region's samples as a game
  // would to upload them. Returns how many there were.
  virtual absl::StatusOr<int> Poll() = 0;
  // Blocks until a poll has work to do, or for a second.
  virtual void Wait() = 0;
  // Whether nothing is left to load, as of the last poll.
  virtual bool Settled() const = 0;
  // The samples of the region of `level` that holds `place`, if it is resident.
  virtual std::optional<RegionRows> Find(Place place, int level) const = 0;
};

// Polls, and blocks between polls, until `done`. Fails rather than hang.
absl::Status PollUntil(Streamer& streamer, const std::function<bool()>& done);

absl::Status Settle(Streamer& streamer);
// Moves to the middle of `place`, and settles.
absl::Status Visit(Streamer& streamer, Place place);

struct TeleportCost {
  double wall_ms = 0;
  double cpu_ms = 0;  // Of this process.
};

// Moves to the middle of `place`, and times how long it takes until `done`. It does not settle.
absl::StatusOr<TeleportCost> TimeTeleport(Streamer& streamer, Place place, const std::function<bool()>& done);
// The same, until the whole view is resident at level 0.
absl::StatusOr<TeleportCost> TimeFill(Streamer& streamer, Place place);

// Fails unless `streamer` holds each of `places` at `level`, and every sample of every layer there is the one
// that `reference` holds at level 0.
absl::Status CheckSamples(const Streamer& streamer, const Streamer& reference, std::span<const Place> places,
                          int level = 0);

}  // namespace vicinity::bench
