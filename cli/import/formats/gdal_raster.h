#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "cli/import/raster.h"

namespace vicinity::cli {

// Opens a local file through GDAL, which it sets up for the whole process. Errors begin with `path`, and an
// unknown format is Unimplemented.
absl::StatusOr<std::unique_ptr<Raster>> OpenGdalRaster(const std::string& path);

}  // namespace vicinity::cli
