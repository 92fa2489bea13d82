#include "controls.h"

#include <SDL.h>

#include <chrono>
#include <thread>

#include "tools.h"

namespace game {
namespace {

constexpr char kHelp[] =
    "W A S D\tmove; Shift hurries, and the wheel sets the speed\n"
    "E, Q\tup, down\n"
    "Drag, arrows\tlook\n"
    "G\twalk on the ground, or fly\n"
    "T, Home\tteleport to the cross, or to the start\n"
    "X, F\tdig, or fell a tree, at the cross\n"
    "L\ttint by LOD, by slot, or not\n"
    "C\tfreeze the culling camera\n"
    "-, =\tstream less, or more\n"
    "Tab, H\tstatistics, this help\n"
    "P, Esc\tsave a picture, quit\n";

// For displays that do not hold the loop back themselves, as when the window is hidden.
constexpr std::chrono::milliseconds kShortestFrame(4);
constexpr double kRadiansPerPixel = 0.003;
constexpr double kRadiansPerSecond = 1.5;

// By their place on the keyboard, whatever its layout.
double Axis(SDL_Scancode more, SDL_Scancode less) {
  const Uint8* held = SDL_GetKeyboardState(nullptr);
  return held[more] - held[less];
}

glm::dvec3 Velocity(Game& game) {
  const Player& player = game.player();
  Camera heading = player.camera;
  if (player.walking) heading.pitch = 0;
  glm::dvec3 way = heading.forward() * Axis(SDL_SCANCODE_W, SDL_SCANCODE_S) +
                   heading.right() * Axis(SDL_SCANCODE_D, SDL_SCANCODE_A);
  if (!player.walking) way.y += Axis(SDL_SCANCODE_E, SDL_SCANCODE_Q);
  const double hurry = (SDL_GetModState() & KMOD_SHIFT) != 0 ? 5 : 1;
  return way / std::max(glm::length(way), 1.0) * (player.walking ? Player::kWalkSpeed : game.speed) * hurry;
}

void TeleportToCross(Game& game) {
  const Camera eye = game.player().Eye();
  const std::optional<glm::dvec3> point = PointInView(game.world(), eye);
  if (!point) return game.world().Report("There is nothing to teleport to in the middle of the view.");
  game.player().Teleport(*point - eye.forward() +
                         glm::dvec3(0, game.player().walking ? Player::kEyeHeight : 20, 0));
}

void SavePicture(const Options& options, const Window& window, Game& game) {
  try {
    game.SavePicture(options.picture.empty() ? "vicinity.png" : options.picture, window.size());
  } catch (const std::runtime_error& error) {
    game.world().Report(error.what());
  }
}

// Returns false to quit.
bool Press(SDL_Keycode key, const Options& options, const Window& window, Game& game) {
  const uint32_t distance = game.world().viewer().settings().distance;
  game.world().ClearProblem();
  if (key == SDLK_g) game.player().walking = !game.player().walking;
  if (key == SDLK_t) TeleportToCross(game);
  if (key == SDLK_HOME) game.player().Teleport(game.start().position);
  if (key == SDLK_x) game.Dig();
  if (key == SDLK_f) game.Fell();
  if (key == SDLK_l) game.tint = static_cast<Tint>((static_cast<int>(game.tint) + 1) % 3);
  if (key == SDLK_c) game.ToggleFreeze();
  if (key == SDLK_MINUS && distance > 0) game.world().SetDistance(distance - 1);
  if (key == SDLK_EQUALS || key == SDLK_PLUS) game.world().SetDistance(distance + 1);
  if (key == SDLK_TAB) game.show_statistics = !game.show_statistics;
  if (key == SDLK_h) game.help = game.help.empty() ? kHelp : "";
  if (key == SDLK_p) SavePicture(options, window, game);
  return key != SDLK_ESCAPE;
}

// Returns false to quit.
bool React(const SDL_Event& event, const Options& options, const Window& window, Game& game) {
  if (event.type == SDL_KEYDOWN && event.key.repeat == 0)
    return Press(event.key.keysym.sym, options, window, game);
  if (event.type == SDL_MOUSEBUTTONDOWN) SDL_SetRelativeMouseMode(SDL_TRUE);
  if (event.type == SDL_MOUSEBUTTONUP) SDL_SetRelativeMouseMode(SDL_FALSE);
  if (event.type == SDL_MOUSEMOTION && event.motion.state != 0)
    game.player().camera.Turn(event.motion.xrel * kRadiansPerPixel, -event.motion.yrel * kRadiansPerPixel);
  if (event.type == SDL_MOUSEWHEEL)
    game.speed = std::clamp(game.speed * std::pow(1.3, event.wheel.y), 1.0, 1e5);
  return event.type != SDL_QUIT;
}

}  // namespace

void Play(const Options& options, const Window& window, Game& game) {
  using Clock = std::chrono::steady_clock;
  game.show_statistics = true;
  game.help = kHelp;
  Canvas canvas(window.size(), window.samples());
  Clock::time_point last = Clock::now();
  do {
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
      if (!React(event, options, window, game)) return;
    }
    if (canvas.size() != window.size()) canvas = Canvas(window.size(), window.samples());

    const Clock::time_point now = Clock::now();
    const double seconds =
        std::min(std::chrono::duration<double>(now - std::exchange(last, now)).count(), 1.0);
    game.player().camera.Turn(Axis(SDL_SCANCODE_RIGHT, SDL_SCANCODE_LEFT) * kRadiansPerSecond * seconds,
                              Axis(SDL_SCANCODE_UP, SDL_SCANCODE_DOWN) * kRadiansPerSecond * seconds);
    game.Step(Velocity(game), seconds);
    game.Draw(canvas);
    std::this_thread::sleep_until(now + kShortestFrame);
  } while (window.Show(canvas));
}

}  // namespace game
