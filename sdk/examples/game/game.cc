#include "game.h"

#include <array>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <utility>

#include "start.h"
#include "tools.h"

namespace game {
namespace {

std::string Text(const glm::dvec3& point) {
  std::ostringstream out;
  out << std::fixed << std::setprecision(2) << point.x << ',' << point.y << ',' << point.z;
  return out.str();
}

// Breaks a message into lines that fit a panel.
std::string Wrap(const std::string& message) {
  std::istringstream words(message);
  std::string lines;
  size_t line_start = 0;
  for (std::string word; words >> word;) {
    if (lines.size() > line_start && lines.size() - line_start + word.size() > 60) {
      lines.back() = '\n';
      line_start = lines.size();
    }
    lines += word + ' ';
  }
  if (!lines.empty()) lines.back() = '\n';
  return lines;
}

}  // namespace

Game::Game(const Options& options)
    : speed(options.speed),
      options_(options),
      world_(options, [this](std::span<const vicinity::Event> events) { renderer_.Apply(events); }),
      renderer_(options, world_),
      start_(FindStart(options, world_)) {
  player_.camera = start_;
  player_.Move({}, 0);
}

bool Game::Step(const glm::dvec3& velocity, double seconds) {
  seconds_ += seconds;
  const Clock::time_point now = Clock::now();
  frame_time_ += (now - std::exchange(last_step_, now) - frame_time_) / 8;
  const bool moved = player_.Move(velocity, seconds);
  world_.Poll();
  return moved;
}

void Game::Draw(const Canvas& canvas) {
  const Camera eye = player_.Eye();
  figures_ = renderer_.Draw({eye, frozen_.value_or(eye), tint, seconds_}, canvas);
  ++frames_;
  if (world_.client().stats().settled == 0) ++frames_loading_;
  if (show_statistics || !help.empty() || !options_.headless)
    text_.Draw(canvas.size(), (show_statistics ? Statistics() : "") + Wrap(world_.problem()), help);
}

void Game::Settle() {
  player_.Move({}, 0);
  world_.Settle();
  player_.Move({}, 0);  // A walker steps onto the ground that has come.
}

void Game::SavePicture(const std::string& file, glm::ivec2 size) {
  const Canvas canvas(size, 4, size.x * size.y <= 2560 * 1440 ? 2 : 1);
  Draw(canvas);
  canvas.SavePng(file);
  const Camera& camera = player_.camera;
  (options_.json ? std::cerr : std::cout)
      << "Saved " << file << ", taken with --at " << Text(camera.position) << " --look "
      << Text(camera.position + 1000.0 * camera.forward()) << '\n'
      << std::flush;
}

void Game::Dig() { dug_ += game::Dig(world_, player_.Eye()) ? 1 : 0; }

void Game::Fell() { felled_ += game::Fell(world_, player_.Eye()) ? 1 : 0; }

void Game::ToggleFreeze() { frozen_ = frozen_ ? std::nullopt : std::optional(player_.Eye()); }

std::string Game::Statistics() const {
  constexpr std::array kTints = {"", ", tinted by LOD", ", tinted by slot"};
  const vicinity::Stats stats = world_.client().stats();
  const char* state = stats.connected == 0       ? "no daemon"
                      : world_.teleporting()     ? "teleporting"
                      : !world_.viewer().ready() ? "not ready"
                      : stats.settled == 0       ? "loading"
                                                 : "settled";
  std::ostringstream out;
  out << std::fixed << std::setprecision(0);
  out << (player_.walking ? "Walking\t" : "Flying\t") << Text(player_.camera.position) << " at "
      << (player_.walking ? Player::kWalkSpeed : speed) << " m/s\n";
  out << "Streaming\t" << state << ", " << stats.queued << " queued, " << (stats.received_bytes >> 20)
      << " MiB received\n";
  out << "Regions\t" << stats.resident_regions << " in " << stats.region_slots << " slots, distance "
      << world_.viewer().settings().distance << '\n';
  out << "Resident\t" << stats.resident_batches << " batches, " << stats.resident_areas << " areas, "
      << stats.resident_objects << " objects, " << stats.resident_assets << " assets\n";
  out << "Drawn\t" << figures_.instances << " instances, " << figures_.triangles << " triangles\n";
  out << "Draw calls\t" << figures_.draw_calls << ", and " << figures_.shadow_draw_calls << " for shadows\n";
  out << "Frame\t" << frame_time_ / std::chrono::milliseconds(1) << " ms" << kTints[static_cast<size_t>(tint)]
      << (frozen_ ? ", culling frozen\n" : "\n");
  return out.str();
}

std::string Game::Json() const {
  const vicinity::Stats stats = world_.client().stats();
  std::ostringstream out;
  out << R"({"frames":)" << frames_ << R"(,"frames_loading":)" << frames_loading_;
  out << R"(,"draw_calls":)" << figures_.draw_calls << R"(,"shadow_draw_calls":)"
      << figures_.shadow_draw_calls;
  out << R"(,"instances":)" << figures_.instances << R"(,"triangles":)" << figures_.triangles;
  out << R"(,"terrain_triangles":)" << figures_.terrain_triangles;
  out << R"(,"regions":)" << stats.resident_regions << R"(,"region_slots":)" << stats.region_slots;
  out << R"(,"dug":)" << dug_ << R"(,"felled":)" << felled_;
  out << R"(,"position":[)" << Text(player_.camera.position) << "]}";
  return out.str();
}

}  // namespace game
