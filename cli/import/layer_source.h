#pragma once

#include "absl/status/status.h"
#include "cli/import/terrain_options.h"
#include "cli/import/terrain_source.h"

namespace vicinity::cli {

// Lays an image over the whole of `source` as a further layer, of the type that suits its values.
absl::Status AddLayer(const LayerFile& layer, const TerrainOptions& options, TerrainSource& source);

}  // namespace vicinity::cli
