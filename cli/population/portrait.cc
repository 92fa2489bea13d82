#include "cli/population/portrait.h"

#include <algorithm>
#include <array>
#include <glm/common.hpp>
#include <glm/ext/vector_float2.hpp>
#include <glm/ext/vector_int2.hpp>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>

namespace vicinity::cli {
namespace {

constexpr int kSide = 96;
constexpr size_t kPixels = size_t{kSide} * kSide;
// Surfaces that are this share of the whole's size apart are as wrong as can be.
constexpr float kMostDepthError = 0.2F;

// A model stands on the ground, so most views are level or from above. None is along an axis, where walls
// would be seen edge on.
std::vector<glm::vec3> Directions() {
  struct Circle {
    int views;
    float elevation;
  };
  std::vector<glm::vec3> directions;
  for (const auto& [views, elevation] :
       {Circle{8, 0.05F}, Circle{6, 0.6F}, Circle{2, 1.3F}, Circle{3, -0.4F}}) {
    for (int i = 0; i < views; ++i) {
      const float turn = 6.2832F * static_cast<float>(i) / static_cast<float>(views) + elevation + 0.1F;
      directions.emplace_back(std::cos(turn) * std::cos(elevation), std::sin(elevation),
                              std::sin(turn) * std::cos(elevation));
    }
  }
  return directions;
}

float Cross(const glm::vec3& from, const glm::vec3& to, const glm::vec2& point) {
  return (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x);
}

// The corners are in pixels, with the depth as z.
void Draw(const std::array<glm::vec3, 3>& corners, uint32_t triangle, bool two_sided,
          std::span<Portrait::Pixel> picture) {
  const auto& [a, b, c] = corners;
  const float area = Cross(a, b, c);
  if (!(area > 0 || (two_sided && area < 0))) return;
  const glm::ivec2 low(glm::clamp(glm::ceil(glm::min(a, glm::min(b, c))), 0.0F, kSide - 1.0F));
  const glm::ivec2 high(glm::clamp(glm::floor(glm::max(a, glm::max(b, c))), 0.0F, kSide - 1.0F));
  for (int y = low.y; y <= high.y; ++y) {
    for (int x = low.x; x <= high.x; ++x) {
      const glm::vec2 point(x, y);
      const glm::vec3 weights = glm::vec3(Cross(b, c, point), Cross(c, a, point), Cross(a, b, point)) / area;
      if (weights.x < 0 || weights.y < 0 || weights.z < 0) continue;
      const float depth = glm::dot(weights, glm::vec3(a.z, b.z, c.z));
      Portrait::Pixel& pixel = picture[y * kSide + x];
      if (pixel.triangle == Portrait::kNothing || depth < pixel.depth) pixel = {depth, triangle};
    }
  }
}

}  // namespace

Portrait::Portrait(const Box& frame, std::span<const glm::vec3> positions, std::span<const uint32_t> indices,
                   bool two_sided) {
  const glm::vec3 centre = (frame.min + frame.max) / 2.0;
  const glm::vec3 extent = frame.max - frame.min;
  const float size = glm::length(extent);
  const std::vector<glm::vec3> directions = Directions();
  pixels_.resize(directions.size() * kPixels);
  std::vector<glm::vec3> seen(positions.size());
  for (size_t view = 0; view < directions.size(); ++view) {
    const glm::vec3& eye = directions[view];
    const glm::vec3 right = glm::normalize(glm::cross(glm::vec3(0, 1, 0), eye));
    const glm::vec3 up = glm::cross(eye, right);
    // Each axis is stretched to fill the picture, so that a pole is more than a line.
    const auto stretched = [&](const glm::vec3& axis) {
      return axis * float{kSide} / std::max(glm::dot(glm::abs(axis), extent), 1e-3F * size);
    };
    const glm::vec3 across = stretched(right);
    const glm::vec3 upwards = stretched(up);
    for (size_t i = 0; i < positions.size(); ++i) {
      const glm::vec3 offset = positions[i] - centre;
      constexpr float kMiddle = (kSide - 1) / 2.0F;
      seen[i] = {glm::dot(offset, across) + kMiddle, glm::dot(offset, upwards) + kMiddle,
                 -glm::dot(offset, eye) / size};
    }
    const std::span picture = std::span(pixels_).subspan(view * kPixels, kPixels);
    for (size_t i = 0; i < indices.size(); i += 3)
      Draw({seen[indices[i]], seen[indices[i + 1]], seen[indices[i + 2]]}, i / 3, two_sided, picture);
  }
}

double Portrait::DifferenceFrom(const Portrait& other) const {
  double wrong = 0;
  double covered = 0;
  for (size_t i = 0; i < pixels_.size(); ++i) {
    const Pixel& mine = pixels_[i];
    const Pixel& theirs = other.pixels_[i];
    if (mine.triangle == kNothing && theirs.triangle == kNothing) continue;
    const bool both = mine.triangle != kNothing && theirs.triangle != kNothing;
    wrong += both ? std::min(1.0F, std::abs(mine.depth - theirs.depth) / kMostDepthError) / 2 : 1;
    ++covered;
  }
  return covered > 0 ? wrong / covered : 1;
}

}  // namespace vicinity::cli
