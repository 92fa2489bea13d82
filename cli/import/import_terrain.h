#pragma once

#include "absl/status/status.h"
#include "cli/globals.h"
#include "cli/import/terrain_options.h"

namespace vicinity::cli {

// Replaces the terrain with a heightmap, and prints warnings and a summary. The whole file is read and
// checked before the world is touched, or created.
absl::Status ImportTerrain(const Globals& globals, const TerrainOptions& options);

}  // namespace vicinity::cli
