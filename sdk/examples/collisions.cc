// Streams rocks and balls into typed arrays, and rolls the balls. Usage: vicinity_collisions WORLD
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vicinity/object_arrays.hpp>

namespace {

namespace arrays = vicinity::arrays;

VICINITY_METHOD(Update);

struct Name {
  std::string name;
  void OnChange(const vicinity::Object& object) { name = object.id; }
};

struct Body {
  double x = 0, z = 0, radius = 0;
  void OnChange(const vicinity::Object& object) { radius = object.radius; }
  void OnMove(const vicinity::Object& object) {
    x = object.position.x;
    z = object.position.z;
  }
};

struct Velocity {
  using Needs = arrays::Needs<Body>;
  double vx = 0, vz = 0;
  void OnChange(const vicinity::Object& object) {
    vx = std::strtod(std::string(object.persistent()).c_str(), nullptr);
  }
  void Update(auto& earlier, double seconds) const {
    earlier.x += vx * seconds;
    earlier.z += vz * seconds;
  }
};

using Rock = arrays::Combined<Name, Body>;
using Ball = arrays::Combined<Name, Body, Velocity>;
using Scene = arrays::TypedArrays<Rock, Ball>;

// An elastic collision. Balls weigh the same, and rocks do not give way.
template <arrays::Has<Body> Other>
void Collide(Ball& ball, Other& other) {
  const double distance = std::hypot(other.x - ball.x, other.z - ball.z);
  if (distance > ball.radius + other.radius || distance == 0) return;
  const double nx = (other.x - ball.x) / distance;
  const double nz = (other.z - ball.z) / distance;
  double push = ball.vx * nx + ball.vz * nz;
  if constexpr (arrays::Has<Other, Velocity>) push -= other.vx * nx + other.vz * nz;
  if (push <= 0) return;
  if constexpr (arrays::Has<Other, Velocity>) {
    other.vx += push * nx;
    other.vz += push * nz;
  } else {
    push *= 2;
  }
  ball.vx -= push * nx;
  ball.vz -= push * nz;
  const auto [first, second] = std::minmax(ball.name, other.name);
  std::printf("%s and %s collide\n", first.c_str(), second.c_str());
}

// Returns how many pairs it tested. No rock is tested against a rock: that loop is not compiled.
int Step(Scene& scene, double seconds) {
  int pairs = 0;
  scene.for_each(Update, seconds);
  scene.for_each_pair([&](Ball& ball, arrays::Has<Body> auto& other) {
    Collide(ball, other);
    ++pairs;
  });
  return pairs;
}

// A game would go on drawing frames instead. Returns false on any failure.
bool Settle(vicinity::Client& client, arrays::ObjectAdapter<Scene>& adapter) {
  do {
    client.Wait(std::chrono::milliseconds(100));
    for (const vicinity::Event& event : client.Poll()) {
      adapter.Apply(event);
      if (event.result == VIC_OK) continue;
      std::fprintf(stderr, "%s\n", event.message);
      return false;
    }
  } while (client.stats().settled == 0);
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fprintf(stderr, "Usage: %s WORLD\n", argv[0]);
    return 2;
  }
  const auto client = vicinity::Client::Connect({.world = argv[1]});
  if (client == nullptr) return 1;
  vicinity::Viewer player = client->AddViewer();
  player.MoveTo({0, 0, 0});

  Scene scene;
  arrays::ObjectAdapter adapter(scene);
  adapter.Bind<Rock>("rock").Bind<Ball>("ball");
  const auto report = [&](const char* when) {
    return Settle(*client, adapter) &&
           std::printf("%s: %zu static, %zu moving\n", when, scene.size<Rock>(), scene.size<Ball>()) > 0;
  };

  // The two rocks overlap. All four go into this client's scratch overlay.
  client->Submit(vicinity::Edit()
                     .PutObject({.id = "red", .type = "ball", .radius = 1, .persistent = "2"})
                     .PutObject({.id = "blue", .type = "ball", .position = {4, 0, 0}, .radius = 1})
                     .PutObject({.id = "granite", .type = "rock", .position = {10, 0, 0}, .radius = 1})
                     .PutObject({.id = "slate", .type = "rock", .position = {11, 0, 0}, .radius = 1}));
  if (!report("At first")) return 1;

  int pairs = 0;
  for (int step = 0; step < 96; ++step) pairs = Step(scene, 1.0 / 16);
  std::printf("Each step tests %d pairs\n", pairs);

  // Tell the world where the balls are. One at rest becomes a rock, and the adapter converts it.
  scene.for_each([&](const Ball& ball) {
    client->MoveObject(vicinity::ObjectId(ball.name), {ball.x, 0, ball.z});
    if (ball.vx == 0 && ball.vz == 0)
      client->Submit(vicinity::Edit().ChangeObject({.id = ball.name, .type = "rock"}, VIC_OBJECT_TYPE));
  });
  if (!report("After 6 s")) return 1;
  player.MoveTo({1000, 0, 0});
  return report("Far away") ? 0 : 1;
}
