#pragma once

#include "daemon/interest/area_gate.h"

namespace vicinity {

// Claims the stand-ins that a viewer is within range of, whether or not their areas or the parents of those
// are open. None is required.
Policy StandInPolicy(AreaGate& gate);

}  // namespace vicinity
