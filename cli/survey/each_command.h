#pragma once

#include "cli/globals.h"

namespace vicinity::cli {

// `globals` must outlive the program.
void AddMap(Command& program, const Globals& globals);
void AddBudget(Command& program, const Globals& globals);

}  // namespace vicinity::cli
