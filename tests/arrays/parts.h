// Components for the tests.
#pragma once

#include <string>

#include "vicinity/arrays.hpp"

namespace vicinity::test {

VICINITY_METHOD(Translate);
VICINITY_METHOD(Accelerate);
VICINITY_METHOD(Update);
VICINITY_METHOD(Draw);

struct Position {
  int x = 0;

  void Translate(int by) { x += by; }
};

struct Velocity {
  using Needs = arrays::Needs<arrays::Exposed<Translate, int>>;
  int speed = 0;

  void Accelerate(int by) { speed += by; }
  void Update(auto& earlier, int ticks) const { Translate(earlier, speed * ticks); }
};

struct Circle {
  using Needs = arrays::Needs<Position>;
  int radius = 1;

  void Draw(const auto& earlier, std::string& canvas) const {
    canvas += "circle " + std::to_string(radius) + " at " + std::to_string(earlier.x) + ";";
  }
};

struct Sprite {
  std::string file;

  void Draw(std::string& canvas) const { canvas += file + ";"; }
};

using Marker = arrays::Combined<Position>;
using Rock = arrays::Combined<Position, Circle>;
using Ball = arrays::Combined<Position, Circle, Velocity>;
using Ghost = arrays::Combined<Position, Velocity, Sprite>;
using Scene = arrays::TypedArrays<Marker, Rock, Ball, Ghost>;

}  // namespace vicinity::test
