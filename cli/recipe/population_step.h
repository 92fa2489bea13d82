#pragma once

#include <memory>

#include "cli/recipe/step.h"
#include "cli/recipe/value.h"

namespace vicinity::cli {

// For the [[model]], [[scatter]] and [[district]] tables of a whole recipe. If it has none, the step removes
// a population that a recipe of the same name made.
absl::StatusOr<std::unique_ptr<Step>> MakePopulationStep(const Value& recipe);

}  // namespace vicinity::cli
