// SRTM tiles as they are downloaded: zipped or gzipped. GDAL finds only a lone, well-named tile in a zip, and
// goes on serving what it remembers of an archive that has changed.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/import/raster.h"

namespace vicinity::cli {

// The tiles in a zip archive, in any folder of it. There is at least one.
absl::StatusOr<std::vector<std::string>> ListZippedHgt(const std::string& path);
absl::StatusOr<std::unique_ptr<Raster>> OpenZippedHgt(const std::string& path, const std::string& entry);

absl::StatusOr<std::unique_ptr<Raster>> OpenGzippedHgt(const std::string& path);

}  // namespace vicinity::cli
