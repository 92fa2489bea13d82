// Each of these adds one command to the program. `globals` must outlive it.
#pragma once

#include "cli/globals.h"

namespace vicinity::cli {

void AddTop(Command& program, const Globals& globals);
void AddWhy(Command& program, const Globals& globals);
void AddTrace(Command& program, const Globals& globals);

}  // namespace vicinity::cli
