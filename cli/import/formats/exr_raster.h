#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "cli/import/raster.h"

namespace vicinity::cli {

// By the file's first bytes.
bool IsExr(const std::string& path);

// The data window of an OpenEXR image's first part: its Y channel, else its colours, else its only channel.
absl::StatusOr<std::unique_ptr<Raster>> OpenExrRaster(const std::string& path);

}  // namespace vicinity::cli
