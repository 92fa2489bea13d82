#include "pilot.h"

#include <array>
#include <cstdio>
#include <filesystem>

namespace game {
namespace {

constexpr double kFrameSeconds = 1.0 / 30;

class Pilot {
 public:
  Pilot(const Options& options, Game& game, const std::function<bool(const Canvas&)>& present)
      : options_(options), game_(game), player_(game.player()), present_(present), canvas_(options.size, 1) {}

  bool stopped() const { return stopped_; }

  void Do(const PathStep& step) {
    const std::string& verb = step.verb;
    const std::vector<double>& n = step.numbers;
    if (verb == "at" || verb == "fly") player_.walking = false;
    if (verb == "at") player_.camera.position = {n[0], n[1], n[2]};
    if (verb == "look") player_.camera.LookAt({n[0], n[1], n[2]});
    if (verb == "fly") Fly({n[0], n[1], n[2]});
    if (verb == "walk") Walk({n[0], n[1]}, step);
    if (verb == "teleport") Teleport({n[0], n[1], n[2]}, step);
    if (verb == "speed") game_.speed = n[0];
    if (verb == "distance") game_.world().SetDistance(static_cast<uint32_t>(n[0]));
    if (verb == "wait") Wait(static_cast<int>(n[0]));
    if (verb == "settle" || verb == "picture") game_.Settle();
    if (verb == "picture") game_.SavePicture(step.word, options_.size);
    if (verb == "dig") game_.Dig();
    if (verb == "fell") game_.Fell();
    if (verb == "freeze") game_.ToggleFreeze();
    if (verb == "statistics") game_.show_statistics = !game_.show_statistics;
    if (verb == "tint")
      game_.tint = step.word == "lod" ? Tint::kLod : step.word == "slot" ? Tint::kSlot : Tint::kOff;
  }

 private:
  // The velocity that goes that way at that speed, and no further in one frame.
  static glm::dvec3 Toward(const glm::dvec3& way, double speed) {
    return way / std::max(kFrameSeconds, glm::length(way) / speed);
  }

  bool Frame(const glm::dvec3& velocity) {
    const bool moved = game_.Step(velocity, kFrameSeconds);
    game_.Draw(canvas_);
    if (!options_.frames.empty()) {
      std::array<char, 32> name{};
      std::snprintf(name.data(), name.size(), "/%05d.png", ++saved_);
      canvas_.SavePng(options_.frames + name.data());
    }
    stopped_ = !present_(canvas_);
    return moved;
  }

  void Wait(int frames) {
    for (int frame = 0; frame < frames && !stopped_; ++frame) Frame({});
  }

  void Fly(const glm::dvec3& goal) {
    while (!stopped_ && glm::distance(player_.camera.position, goal) > 1e-4)
      Frame(Toward(goal - player_.camera.position, game_.speed));
  }

  void Walk(const glm::dvec2& goal, const PathStep& step) {
    player_.walking = true;
    player_.Move({}, 0);
    const glm::dvec3& at = player_.camera.position;
    while (!stopped_ && glm::distance({at.x, at.z}, goal) > 1e-4) {
      if (!game_.world().viewer().ready()) game_.Settle();
      if (!Frame(Toward({goal.x - at.x, 0, goal.y - at.z}, Player::kWalkSpeed)))
        throw std::runtime_error(step.place + ": There is no ground to walk on.");
    }
  }

  void Teleport(const glm::dvec3& destination, const PathStep& step) {
    player_.Teleport(destination);
    game_.Settle();
    if (game_.world().teleporting())
      throw std::runtime_error(step.place + ": The destination cannot be loaded.");
    Frame({});
  }

  const Options& options_;
  Game& game_;
  Player& player_;
  const std::function<bool(const Canvas&)>& present_;
  Canvas canvas_;
  int saved_ = 0;
  bool stopped_ = false;
};

}  // namespace

void FollowPath(Path& path, const Options& options, Game& game,
                const std::function<bool(const Canvas&)>& present) {
  if (!options.frames.empty()) {
    std::error_code error;
    std::filesystem::create_directories(options.frames, error);
    if (error) throw std::runtime_error("Cannot make the folder " + options.frames + ": " + error.message());
  }
  game.Settle();
  Pilot pilot(options, game, present);
  while (!pilot.stopped()) {
    const std::optional<PathStep> step = path.Next();
    if (!step) return;
    pilot.Do(*step);
  }
}

}  // namespace game
