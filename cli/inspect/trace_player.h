// Reads a trace, and does what it says to a client of the public SDK.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "vicinity/vicinity.hpp"

namespace vicinity::cli {

// All that a trace has set.
struct Stage {
  struct Actor {
    std::string name;
    Viewer viewer;
    bool placed = false;
    bool stale = false;  // Not heard of since a restart.
  };

  // Removes the viewers that a restart has not brought back. Call it after the steps of each moment.
  void DropStale();

  Client& client;
  // Switches to the recorded overlay, or to what stands in for it.
  std::function<void(const std::string&)> switch_overlay;
  std::map<uint64_t, Actor> actors{};
  std::set<std::tuple<uint64_t, uint64_t, uint64_t>> claims{};  // The viewer, and the two halves of the id.
  std::set<std::string> controlled{};
  std::set<std::string> groups_off{};
};

struct TraceStep {
  double seconds = 0;
  uint64_t line = 0;
  std::function<absl::Status(Stage&)> act;
};

struct Trace {
  ClientOptions options;  // Its name, overlay, layers and asset tags.
  std::vector<TraceStep> steps;
};

// Errors name the file and the line. A last line that is cut off is left out, with a warning.
absl::StatusOr<Trace> ReadTrace(const std::string& path);

}  // namespace vicinity::cli
