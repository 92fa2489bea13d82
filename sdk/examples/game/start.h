#pragma once

#include "camera.h"
#include "options.h"
#include "world.h"

namespace game {

// Where the game begins: as the options say, else at the object "start", else with a view across the terrain,
// else at the first area. Waits for the daemon.
Camera FindStart(const Options& options, World& world);

}  // namespace game
