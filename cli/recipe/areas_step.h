#pragma once

#include <memory>

#include "cli/recipe/step.h"
#include "cli/recipe/value.h"

namespace vicinity::cli {

// For the [[area]] and [[attachment]] tables of a whole recipe. If it has none, the step removes those that
// an earlier recipe had.
absl::StatusOr<std::unique_ptr<Step>> MakeAreasStep(const Value& recipe);

}  // namespace vicinity::cli
