// arrays: one update of 1,000,000 objects of five types, added in random order, of which one type has nothing
// to update. Ours is for_each(Update, seconds) over combinations, whose methods chain. The peer is a struct,
// a vector and a loop for each type, written by hand. One vector of std::variant, of the peer's structs, is
// given too. All three take turns, and must end with the same bits.

#include "vicinity/arrays.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <glm/vec3.hpp>
#include <random>
#include <variant>

#include "bench/instructions.h"
#include "bench/scenarios.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

constexpr int kObjects = 1'000'000;
constexpr int kRuns = 301;
constexpr float kGravity = 9.81F;

VICINITY_METHOD(Translate);
VICINITY_METHOD(Update);

struct Position {
  glm::vec3 position;
  void Translate(const glm::vec3& by) { position += by; }
};
struct Velocity {
  using Needs = arrays::Needs<arrays::Exposed<Translate, glm::vec3>>;
  glm::vec3 velocity;
  void Update(auto& earlier, float seconds) const { Translate(earlier, velocity * seconds); }
};
struct Falling {
  using Needs = arrays::Needs<Velocity>;
  void Update(auto& earlier, float seconds) const { earlier.velocity.y -= kGravity * seconds; }
};
struct Spin {
  float angle, rate;
  void Update(float seconds) { angle += rate * seconds; }
};
struct Lifetime {
  float seconds_left;
  void Update(float seconds) { seconds_left -= seconds; }
};

using Rock = arrays::Combined<Position>;
using Bird = arrays::Combined<Position, Velocity>;
using Fan = arrays::Combined<Position, Spin>;
using Spark = arrays::Combined<Position, Velocity, Falling, Lifetime>;
using Debris = arrays::Combined<Position, Velocity, Falling, Spin, Lifetime>;
using Scene = arrays::TypedArrays<Rock, Bird, Fan, Spark, Debris>;

struct PlainRock {
  glm::vec3 position;
  void Update(float /*seconds*/) {}
};
struct PlainBird {
  glm::vec3 position, velocity;
  void Update(float seconds) { position += velocity * seconds; }
};
struct PlainFan {
  glm::vec3 position;
  float angle, rate;
  void Update(float seconds) { angle += rate * seconds; }
};
struct PlainSpark {
  glm::vec3 position, velocity;
  float seconds_left;
  void Update(float seconds) {
    position += velocity * seconds;
    velocity.y -= kGravity * seconds;
    seconds_left -= seconds;
  }
};
struct PlainDebris {
  glm::vec3 position, velocity;
  float angle, rate, seconds_left;
  void Update(float seconds) {
    position += velocity * seconds;
    velocity.y -= kGravity * seconds;
    angle += rate * seconds;
    seconds_left -= seconds;
  }
};

struct PlainScene {
  std::vector<PlainRock> rocks;
  std::vector<PlainBird> birds;
  std::vector<PlainFan> fans;
  std::vector<PlainSpark> sparks;
  std::vector<PlainDebris> debris;
};
using Variants = std::vector<std::variant<PlainRock, PlainBird, PlainFan, PlainSpark, PlainDebris>>;

[[gnu::noinline]] void UpdateAll(Scene& scene, float seconds) { scene.for_each(Update, seconds); }

[[gnu::noinline]] void UpdateAll(PlainScene& scene, float seconds) {
  for (PlainBird& bird : scene.birds) bird.Update(seconds);
  for (PlainFan& fan : scene.fans) fan.Update(seconds);
  for (PlainSpark& spark : scene.sparks) spark.Update(seconds);
  for (PlainDebris& piece : scene.debris) piece.Update(seconds);
}

[[gnu::noinline]] void UpdateAll(Variants& variants, float seconds) {
  for (auto& variant : variants) std::visit([seconds](auto& object) { object.Update(seconds); }, variant);
}

struct Sides {
  Scene ours;
  PlainScene peer;
  Variants variants;

  template <typename Combination, typename Plain>
  void Add(const Combination& combination, std::vector<Plain>& array, const Plain& plain) {
    static_assert(sizeof(Combination) == sizeof(Plain));
    ours.add(combination);
    array.push_back(plain);
    variants.emplace_back(plain);
  }

  template <typename Combination, typename Plain>
  bool Agree(const std::vector<Plain>& array) const {
    std::vector<Plain> picked;
    for (const auto& variant : variants) {
      if (const Plain* plain = std::get_if<Plain>(&variant)) picked.push_back(*plain);
    }
    const auto bytes = std::as_bytes(std::span(array));
    return std::ranges::equal(bytes, std::as_bytes(ours.array<Combination>())) &&
           std::ranges::equal(bytes, std::as_bytes(std::span(picked)));
  }
};

void Populate(Sides& sides) {
  std::mt19937 random(1);
  const auto next = [&] { return static_cast<float>(random() % 20'000) / 100 - 100; };
  PlainScene& peer = sides.peer;
  for (int i = 0; i < kObjects; ++i) {
    const glm::vec3 at{next(), next(), next()};
    const glm::vec3 velocity{next(), next(), next()};
    const float rate = next();
    const auto type = random() % 5;
    if (type == 0) sides.Add(Rock({at}), peer.rocks, {at});
    if (type == 1) sides.Add(Bird({at}, {velocity}), peer.birds, {at, velocity});
    if (type == 2) sides.Add(Fan({at}, {0, rate}), peer.fans, {at, 0, rate});
    if (type == 3) sides.Add(Spark({at}, {velocity}, {}, {60}), peer.sparks, {at, velocity, 60});
    if (type == 4)
      sides.Add(Debris({at}, {velocity}, {}, {0, rate}, {60}), peer.debris, {at, velocity, 0, rate, 60});
  }
}

}  // namespace

absl::StatusOr<Report> RunArrays(const Workspace& /*workspace*/) {
  Sides sides;
  Populate(sides);
  volatile float seconds = 1.0F / 60;
  const std::array<std::function<void()>, 3> updates = {[&] { UpdateAll(sides.ours, seconds); },
                                                        [&] { UpdateAll(sides.peer, seconds); },
                                                        [&] { UpdateAll(sides.variants, seconds); }};
  if (UnderCallgrind()) {
    for (const auto& update : updates) Counted(update);
    return Report{};
  }

  std::array<Samples, 3> times;
  for (int run = 0; run < kRuns; ++run) {
    // Ours and the peer take turns to follow the variants, which sweep the caches.
    for (const int side : {run % 2, 1 - run % 2, 2}) {
      const Clock::time_point start = Clock::now();
      updates[side]();
      times[side].Add(MillisecondsSince(start));
    }
  }
  const PlainScene& peer = sides.peer;
  if (!sides.Agree<Rock>(peer.rocks) || !sides.Agree<Bird>(peer.birds) || !sides.Agree<Fan>(peer.fans) ||
      !sides.Agree<Spark>(peer.sparks) || !sides.Agree<Debris>(peer.debris)) {
    return absl::InternalError("The three containers end with different objects.");
  }

  VIC_ASSIGN_OR_RETURN(std::vector<double> counts, CountInstructions("arrays"));
  counts.resize(updates.size(), NAN);
  Report report = CompareMedians(times[0], times[1], "ms");
  report.peer_name = "hand-written arrays";
  report.figures.insert(report.figures.end(),
                        {{"variant", "one array of std::variant", times[2].Median(), "ms"},
                         {"ours_instructions", "instructions, ours", counts[0]},
                         {"peer_instructions", "instructions, peer", counts[1]},
                         {"instruction_ratio", "their ratio", counts[0] / counts[1]},
                         {"variant_instructions", "instructions, std::variant", counts[2]}});
  return report;
}

}  // namespace vicinity::bench
