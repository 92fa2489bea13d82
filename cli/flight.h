// A game loop without a game: one viewer crosses the terrain at 60 Hz, through the public SDK.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "vicinity/vicinity.hpp"

namespace vicinity::cli {

// What is left out is chosen to suit the terrain.
struct FlightPlan {
  double seconds = 10;
  std::optional<uint32_t> distance;
  std::optional<double> speed;  // Metres a second.
};

struct Traffic {
  uint64_t loads = 0;
  uint64_t updates = 0;
  uint64_t unloads = 0;
};

struct FlightLog {
  uint32_t distance = 0;
  double speed = 0;
  double seconds = 0;
  // From placing the viewer. As after a loading screen, the flight starts once it is ready.
  double first_ground_ms = 0;
  double ready_ms = 0;
  uint64_t frames = 0;
  uint64_t frames_not_ready = 0;
  uint64_t frames_without_ground = 0;  // A hole is not counted: there is nothing to load.
  // Of every poll, those before the viewer was ready too.
  double worst_poll_us = 0;
  double median_poll_us = 0;
  Stats stats{};
  Traffic regions;
  Traffic objects;
  Traffic batches;
  uint64_t decoded_bytes = 0;  // Of regions.
};

// Flies `viewer`, which it adds to `client`, and shows its progress. The viewer is left where the flight
// ends.
absl::StatusOr<FlightLog> Fly(Client& client, const FlightPlan& plan, Viewer& viewer);

}  // namespace vicinity::cli
