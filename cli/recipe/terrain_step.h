#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "cli/recipe/step.h"
#include "cli/recipe/value.h"

namespace vicinity::cli {

// Imports the terrain of a [terrain] table, unless the world's has the same fingerprint.
absl::StatusOr<std::unique_ptr<Step>> MakeTerrainStep(const Value& table);

}  // namespace vicinity::cli
