// The viewers and objects of `interest` and `crowd`. Every position is a function of the tick.
#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <vector>

namespace vicinity::bench {

// A number from 0 up to 1 that depends only on the two.
double Scatter(uint64_t thing, uint64_t aspect);

// Objects are 1 m cubes, evenly scattered over a square 4096 m wide or a cube 1308 m wide: in both a sensor
// touches about 185. What moves goes straight, viewers at 10 m/s and objects at 5, and rebounds at the sides.
class ObjectScene {
 public:
  static constexpr int kViewers = 1000;
  static constexpr int kObjects = 100'000;
  static constexpr int kMoving = kObjects / 10;  // These come first.
  static constexpr double kRadius = 100;
  static constexpr double kHalfExtent = 0.5;
  static constexpr double kTickSeconds = 0.05;

  enum class Viewers {
    kSpread,       // Over the whole scene.
    kCrowded,      // In its middle 400 m.
    kRacing,       // Spread, at 100 m/s.
    kTeleporting,  // Spread, and each jumps anywhere once in 100 ticks.
  };

  // In two dimensions Y is 0.
  ObjectScene(int dimensions, Viewers viewers);

  int dimensions() const { return dimensions_; }
  glm::dvec3 ViewerAt(int viewer, int tick) const;
  glm::dvec3 ObjectAt(int object, int tick) const;
  // Whether it jumps on the way to this tick.
  bool Teleports(int viewer, int tick) const;

  // From a viewer to the nearest point of an object.
  static double Distance(const glm::dvec3& viewer, const glm::dvec3& object);

 private:
  struct Path {
    glm::dvec3 start{0};
    glm::dvec3 step{0};
  };

  Path MakePath(uint64_t seed, double width, double speed) const;
  // Within a square or cube of `width` around the origin.
  glm::dvec3 Follow(const Path& path, double width, int tick) const;

  int dimensions_;
  Viewers viewers_;
  double width_;
  std::vector<Path> objects_;
  std::vector<Path> viewer_paths_;
};

}  // namespace vicinity::bench
