// A fixture that runs the real example game on a real world, and reads its pictures.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <glm/glm.hpp>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/test_world.h"

namespace vicinity::test {

using Arguments = std::vector<std::string>;
using ::testing::HasSubstr;

struct Picture {
  // Fails the test, and is empty, if the file is no PNG.
  explicit Picture(const std::string& file);

  // From the top left.
  glm::ivec3 At(glm::ivec2 pixel) const { return pixels.at(pixel.y * size.x + pixel.x); }
  glm::ivec3 Middle() const { return At(size / 2); }

  glm::ivec2 size{0};
  std::vector<glm::ivec3> pixels;
};

// The number of pixels that differ visibly.
int Difference(const Picture& a, const Picture& b);

// Red ground stays redder than it is green in any light and fog, and the sky never is by this much.
inline bool IsRed(const glm::ivec3& colour) { return colour.r > colour.g + 20; }

// The documented camera, worked out afresh: 55 degrees from top to bottom, and level.
struct Pinhole {
  glm::dvec3 eye;
  glm::dvec3 ahead;
  glm::ivec2 size;

  // Through the pixel's centre.
  glm::dvec3 Ray(glm::ivec2 pixel) const;
  glm::ivec2 PixelOf(const glm::dvec3& point) const;
};

// "X Y Z", or with another separator.
std::string Words(const glm::dvec3& point, char separator = ' ');

// What --json prints.
struct Figures {
  explicit Figures(const std::string& json);

  int64_t frames, frames_loading, draw_calls, instances, triangles, terrain_triangles, dug, felled;
  glm::dvec3 position;
};

class GameTest : public ::testing::Test {
 protected:
  static constexpr glm::ivec2 kSize{160, 100};

  // With a layer "color" that is red all over.
  void ImportRed(const Grid& grid, const HeightFunction& height) const;

  // The command line of a headless game with frames of kSize.
  Arguments Headless(const Arguments& more) const;
  // Follows the path, and expects a clean exit.
  Figures Follow(const std::string& path, Arguments more = {}) const;

  // In the scratch folder.
  std::string Path(const std::string& name) const { return world_.scratch() / name; }
  std::string Write(const std::string& name, const std::string& content) const;
  // Of those that Follow() has saved, from 1.
  Picture Frame(int number) const;

  TestWorld world_;
};

}  // namespace vicinity::test
