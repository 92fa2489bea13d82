#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/import/terrain_options.h"
#include "cli/import/terrain_source.h"

namespace vicinity::cli {

// One heightmap, or several tiles. `options` must outlive the result, whose grid is not yet validated.
absl::StatusOr<TerrainSource> OpenHeightmaps(const std::vector<std::string>& paths,
                                             const TerrainOptions& options);

}  // namespace vicinity::cli
