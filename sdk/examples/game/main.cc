// An example game on Vicinity's public SDK. docs/example-game.md says which file shows what.

#include <exception>
#include <iostream>
#include <optional>

#include "controls.h"
#include "game.h"
#include "headless.h"
#include "options.h"
#include "path.h"
#include "pilot.h"
#include "window.h"

namespace game {
namespace {

void RunHeadless(const Options& options, std::optional<Path>& path) {
  const HeadlessContext context;
  Game game(options);
  if (path) FollowPath(*path, options, game, [](const Canvas&) { return true; });
  game.Settle();
  if (!options.picture.empty()) {
    game.SavePicture(options.picture, options.size);
  } else if (!path) {
    game.Draw(Canvas(options.size, 1));
  }
  if (options.json) std::cout << game.Json() << '\n';
}

void RunInWindow(const Options& options, std::optional<Path>& path) {
  const Window window("Vicinity", options.size);
  Game game(options);
  if (path) {
    FollowPath(*path, options, game, [&](const Canvas& canvas) { return window.Show(canvas); });
  } else {
    Play(options, window, game);
  }
  if (options.json) std::cout << game.Json() << '\n';
}

}  // namespace
}  // namespace game

int main(int argc, char** argv) {
  try {
    const game::Options options = game::ParseOptions(argc, argv);
    if (options.help) {
      std::cout << game::kUsage;
      return 0;
    }
    std::optional<game::Path> path;
    if (!options.path.empty()) path.emplace(options.path);
    (options.headless ? game::RunHeadless : game::RunInWindow)(options, path);
    return 0;
  } catch (const game::UsageError& error) {
    std::cerr << error.what() << "\nSee vicinity_game --help.\n";
    return 2;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
