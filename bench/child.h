// Runs other programs.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace vicinity::bench {

// Returns what the program wrote to its standard output, or fails if it did. It reads `input`. `watch` is
// given its process id every 20 ms while it runs.
absl::StatusOr<std::string> RunChild(std::vector<std::string> command, const std::string& input = "",
                                     const std::function<void(uint32_t pid)>& watch = nullptr);

}  // namespace vicinity::bench
