// A trace is JSON Lines; docs/inspecting.md has the format.
#pragma once

#include <limits>
#include <string>

#include "cli/globals.h"

namespace vicinity::cli {

inline constexpr int kTraceVersion = 1;

struct RecordOptions {
  std::string file;
  std::string client;
  double seconds = std::numeric_limits<double>::infinity();
};
absl::Status RecordTrace(const Globals& given, const RecordOptions& options);

struct ReplayOptions {
  std::string file;
  std::string overlay;
  double speed = 1;  // 0 settles after each step.
  double until = std::numeric_limits<double>::infinity();
  bool events = false;
  bool hold = false;
};
absl::Status ReplayTrace(const Globals& globals, const ReplayOptions& options);

}  // namespace vicinity::cli
