#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/import/formats/raw_raster.h"
#include "cli/import/raster.h"

namespace vicinity::cli {

// Finds out a file's format, and describes its raster, or each of those in an archive. Leaves nothing open.
// `raw` counts only if the file has no header.
absl::StatusOr<std::vector<RasterFile>> FindRasters(const std::string& path, const RawOptions& raw);

}  // namespace vicinity::cli
