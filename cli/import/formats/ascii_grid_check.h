#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"

namespace vicinity::cli {

// Checks that an ESRI ASCII grid holds only numbers, and as many as its header says. GDAL reads a word or a
// missing last value as 0, and ignores a surplus, which shears the terrain if the column count is wrong.
absl::Status CheckAsciiGrid(const std::string& path, int64_t columns, int64_t rows);

}  // namespace vicinity::cli
