// As os.h, for output in colour.
#pragma once

namespace vicinity::os {

bool StandardOutputIsTerminal();

}  // namespace vicinity::os
