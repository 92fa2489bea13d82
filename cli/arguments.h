// Option values that more than one command takes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "common/command_line.h"

namespace vicinity::cli {

// Empty unless all of `text` is one finite number.
std::optional<double> ParseFinite(std::string_view text);
// With NaN for each piece that is not one.
std::vector<double> ParseNumbers(const std::string& text, char separator);

// An error becomes that of a wrong call.
absl::Status AsUsageError(const absl::Status& status);

void AddRegionSize(Command& command, int64_t& region_size);
absl::Status CheckRegionSize(int64_t region_size);

// For commands that replace the terrain.
void AddForce(Command& command, bool& force);

}  // namespace vicinity::cli
