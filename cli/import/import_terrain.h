#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/globals.h"
#include "cli/import/terrain_options.h"
#include "cli/json.h"
#include "vicinity/v1/world.pb.h"

namespace vicinity::cli {

// What was understood and stored, in both forms.
struct ImportReport {
  Json json;
  std::string text;
};

// Every file whose content or absence an import depends on, sidecars included.
std::vector<std::string> SourceFiles(const TerrainOptions& options);

// The grid and the georeference that an import would give, from the files' headers. It prints nothing.
absl::StatusOr<v1::Terrain> OutlineTerrain(const TerrainOptions& options);

// Replaces the terrain, and prints warnings. All input is read and checked before the world is touched, or
// created. It may be called again and again, and reads the files afresh.
absl::StatusOr<ImportReport> ImportTerrain(const Globals& globals, const TerrainOptions& options);

}  // namespace vicinity::cli
