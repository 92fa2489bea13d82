#pragma once

#include "daemon/interest/area_gate.h"

namespace vicinity {

// Claims the areas that a viewer has triggered and that are due.
//
// An area starts to load at its open extent, so it cannot be required there: no walking viewer would stay
// ready. It is required once its content is within the required radius and the viewer is inside half that
// extent, or has come inside all of it by a jump.
Policy AreaPolicy(AreaGate& gate);

// Claims those that the client holds open and that are due.
Policy OpenedAreaPolicy(AreaGate& gate);

}  // namespace vicinity
