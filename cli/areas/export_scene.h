#pragma once

#include "absl/status/status.h"
#include "cli/areas/scene_options.h"
#include "cli/globals.h"

namespace vicinity::cli {

// Writes the file, whole or not at all, and prints the result.
absl::Status ExportScene(const Globals& globals, const SceneExportOptions& options);

}  // namespace vicinity::cli
