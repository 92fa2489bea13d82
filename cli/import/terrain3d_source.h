#pragma once

#include <glm/ext/vector_int2_sized.hpp>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/import/terrain_options.h"
#include "cli/import/terrain_source.h"

namespace vicinity::cli {

// The place that a region file's name gives: (0, -1) for terrain3d_00-01.res. Empty for any other name.
std::optional<glm::i64vec2> Terrain3dLocation(const std::string& path);

// Terrain3D's region files, with the layers height, control and color. `options` must outlive the result,
// whose grid is not yet validated.
absl::StatusOr<TerrainSource> OpenTerrain3d(const std::vector<std::string>& paths,
                                            const TerrainOptions& options);

}  // namespace vicinity::cli
