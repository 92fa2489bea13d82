// A world whose worst places are known by construction, and ways to look at what the commands make of it.
#pragma once

#include <glm/vec3.hpp>
#include <string>
#include <vector>

#include "tests/cli/cli_test.h"
#include "tests/support/process.h"

namespace vicinity::test {

// Level ground at this height, of 16 x 16 regions of 128 m.
inline constexpr double kGround = 10;
// A region's two layers of 33 x 33 samples.
inline constexpr uint64_t kRegionBytes = uint64_t{33} * 33 * 8;

// 300 objects on a circle of 120 m. A sensor of 128 m has them all only within 8 m of this, where there is
// none.
inline const glm::dvec3 kRing = {1507, kGround, 411};
// 200 objects within 3 m, which are much easier to find.
inline const glm::dvec3 kHeap = {300, kGround, 1700};
// 40 objects of 4,000 bytes, too high up to be seen from the ground.
inline const glm::dvec3 kBalloon = {1000, 700, 1000};
// An area of 3 m, underground, in a house in a town.
inline const glm::dvec3 kCellar = {453, kGround - 9, 403};
// An area with 12 different meshes.
inline const glm::dvec3 kMuseum = {901, kGround, 233};
// An area of 4 m with an attachment of 4 MiB, tagged "sound".
inline const glm::dvec3 kVault = {1833, kGround, 917};
inline constexpr uint64_t kVaultBytes = 4 << 20;
// The middle of a dense forest of 400 m. A thin one of 100 m is at the origin.
inline const glm::dvec3 kForest = {1400, kGround, 1500};

// An RGB picture, and one map in it.
class Picture {
 public:
  // `frame` is as the commands print it.
  Picture(const std::string& path, Json frame);

  int width() const { return width_; }
  int height() const { return height_; }
  glm::ivec3 Pixel(int x, int y) const;
  // The pixel at that place of the world.
  glm::ivec3 At(double x, double z) const;
  // How many within `reach` pixels of that one, along both axes, pass the test.
  int CountAround(double x, double z, int reach, const std::function<bool(const glm::ivec3&)>& test) const;

 private:
  int width_ = 0;
  int height_ = 0;
  std::vector<uint8_t> rgb_;
  Json frame_;
};

inline int Brightness(const glm::ivec3& colour) { return (colour.r + colour.g + colour.b) / 3; }

// A probe that stays connected.
class LiveProbe {
 public:
  explicit LiveProbe(const TestWorld& world, const std::string& overlay = "");
  // Expects each line to succeed, and returns the last reply.
  Json Do(const std::vector<std::string>& lines);

 private:
  Process process_;
};

class SurveyTest : public CliTest {
 protected:
  void AddGround() const;
  // `data_bytes` of persistent data each.
  void AddObjects(const std::string& prefix, const std::vector<glm::dvec3>& positions,
                  size_t data_bytes = 0) const;
  // All of the above.
  void BuildWorld() const;

  // With a distance of 1, and by default a coarse grid, to be quick.
  Json Budget(const Arguments& more = {}) const;
  // The slots and bytes of each kind that the only client holds, in the form of a peak's "held".
  Json HeldByClient() const;
};

glm::dvec3 PositionOf(const Json& peak);
// The probe's line for going there.
std::string At(const glm::dvec3& position);

}  // namespace vicinity::test
