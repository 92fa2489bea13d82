#pragma once

#include <string>

#include "absl/status/status.h"

namespace vicinity::bench {

// Replaces the daemon's population with one tree for every 200 square metres of the 700 world, all at a
// height of 0. Its LODs serve up to 100, 400 and 1,200 m, and the last is merged.
absl::Status ImportForest(const std::string& address);

}  // namespace vicinity::bench
