#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <optional>
#include <stdexcept>
#include <string>

namespace game {

// The command line. kUsage says what each field means.
struct Options {
  std::string world;
  std::string overlay;
  bool help = false;
  bool headless = false;
  bool json = false;
  bool shadows = true;
  glm::ivec2 size{1280, 720};
  std::optional<glm::dvec3> at;
  std::optional<glm::dvec3> look;
  std::string picture;
  std::string path;
  std::string frames;
  double speed = 60;
  uint32_t distance = 4;
  double lod_scale = 1;
  std::optional<double> sea;
  glm::dvec2 sun{235, 32};
};

// The caller's mistake. Any other exception is a failure.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

extern const char kUsage[];

Options ParseOptions(int argc, char** argv);

// Empty unless all of the text is one finite number.
std::optional<double> ParseNumber(const std::string& text);

}  // namespace game
