// Option values that more than one command takes.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "common/command_line.h"

namespace vicinity::cli {

// Empty unless all of `text` is one finite number.
std::optional<double> ParseFinite(std::string_view text);

void AddRegionSize(Command& command, int64_t& region_size);
absl::Status CheckRegionSize(int64_t region_size);

// For commands that replace the terrain.
void AddForce(Command& command, bool& force);

}  // namespace vicinity::cli
