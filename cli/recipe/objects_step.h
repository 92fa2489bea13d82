#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "cli/recipe/step.h"
#include "cli/recipe/value.h"

namespace vicinity::cli {

// Imports the file of each [[objects]] table, in their order. The daemon finds which objects differ.
absl::StatusOr<std::unique_ptr<Step>> MakeObjectsStep(const Value& tables);

}  // namespace vicinity::cli
