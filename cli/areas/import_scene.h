#pragma once

#include "absl/status/status.h"
#include "cli/areas/scene_options.h"
#include "cli/globals.h"

namespace vicinity::cli {

// Imports, all or nothing, and prints the result.
absl::Status ImportScene(const Globals& globals, const SceneOptions& options);

}  // namespace vicinity::cli
