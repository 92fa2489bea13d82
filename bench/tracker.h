// The two sides of `interest`. Each is told where things are, and says what enters and leaves each viewer.
#pragma once

#include <memory>
#include <vector>

#include "bench/object_scene.h"
#include "proto/object.h"

namespace vicinity::bench {

// Where the viewers and the moving objects are.
struct Tick {
  int number = 0;
  std::vector<glm::dvec3> viewers;
  std::vector<glm::dvec3> objects;
};

struct Crossing {
  int viewer = 0;
  int object = 0;
  bool enters = false;
};

class Tracker {
 public:
  virtual ~Tracker() = default;

  // Ticks come in order from 0. Returns the milliseconds that count.
  virtual double Step(const Tick& tick) = 0;
  // The crossings since the last call, in order. They may stop a tick short, unless it is the `last` call.
  virtual std::vector<Crossing> TakeCrossings(bool last) = 0;
};

// The scene must outlive both. Ours follows its first `viewers` viewers.
[[gnu::visibility("default")]] std::unique_ptr<Tracker> MakeOurTracker(const ObjectScene& scene,
                                                                       const ObjectRule& rule, int viewers);
std::unique_ptr<Tracker> MakeBox2dTracker(const ObjectScene& scene);

}  // namespace vicinity::bench
