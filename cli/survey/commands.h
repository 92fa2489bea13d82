#pragma once

#include "cli/globals.h"

namespace vicinity::cli {

// Adds `map` and `budget`. `globals` must outlive the program.
void AddSurveyCommands(Command& program, const Globals& globals);

}  // namespace vicinity::cli
