#pragma once

#include "daemon/interest/interest.h"
#include "proto/grid.h"

namespace vicinity {

// Claims a window of regions around the viewer at each level, by the rules of proto/reach.h.
//
// A move within a region changes no claim, and a move into the next one visits only the window's rim. Ranks
// are refreshed once the viewer has moved a sixteenth of a region.
Policy TerrainPolicy(const Grid& grid);

}  // namespace vicinity
