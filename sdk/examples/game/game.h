#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "options.h"
#include "player.h"
#include "render/renderer.h"
#include "render/text_pass.h"
#include "world.h"

namespace game {

// The game's state and its frame. Keys or a path drive it. It needs a current OpenGL context.
class Game {
 public:
  // Returns with the player at the start, where nothing has loaded yet.
  explicit Game(const Options& options);

  // The first half of a frame: moves the player and takes what has arrived. Returns whether the player moved.
  bool Step(const glm::dvec3& velocity, double seconds);
  // The second half.
  void Draw(const Canvas& canvas);

  void Settle();
  // Draws once more, antialiased, and says where it was saved and from where it was taken.
  void SavePicture(const std::string& file, glm::ivec2 size);

  void Dig();
  void Fell();
  void ToggleFreeze();

  World& world() { return world_; }
  Player& player() { return player_; }
  const Camera& start() const { return start_; }
  std::string Json() const;

  Tint tint = Tint::kOff;
  double speed;  // In flight.
  bool show_statistics = false;
  std::string help;  // Shown unless it is empty.

 private:
  using Clock = std::chrono::steady_clock;

  std::string Statistics() const;

  const Options& options_;
  World world_;
  Renderer renderer_;
  TextPass text_;
  Player player_{world_};
  Camera start_;
  std::optional<Camera> frozen_;
  double seconds_ = 0;
  Clock::time_point last_step_ = Clock::now();
  Clock::duration frame_time_{};  // Smoothed.
  Figures figures_;               // Of the last frame.
  uint64_t frames_ = 0;
  uint64_t frames_loading_ = 0;
  uint64_t dug_ = 0;
  uint64_t felled_ = 0;
};

}  // namespace game
