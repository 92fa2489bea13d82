#pragma once

#include <functional>

#include "game.h"
#include "path.h"

namespace game {

// Plays a path, at 30 frames for each second of it, however long they take to draw. It first waits until the
// start has loaded. `present` follows each frame, and ends the path by returning false.
void FollowPath(Path& path, const Options& options, Game& game,
                const std::function<bool(const Canvas&)>& present);

}  // namespace game
