#pragma once

#include "game.h"
#include "options.h"
#include "window.h"

namespace game {

// The game loop, driven by the keyboard and the mouse. Returns when the player quits.
void Play(const Options& options, const Window& window, Game& game);

}  // namespace game
