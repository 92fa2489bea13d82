#pragma once

#include "cli/globals.h"

namespace vicinity::cli {

// `pack`, `check`, `backup` and `restore`. `globals` must outlive the program.
void AddMaintainCommands(Command& program, const Globals& globals);

}  // namespace vicinity::cli
