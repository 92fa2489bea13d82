#pragma once

#include <cstdint>
#include <glm/ext/vector_float3.hpp>
#include <span>
#include <vector>

#include "proto/box.h"

namespace vicinity::cli {

// What is seen of a set of triangles from all around, in small orthographic pictures. Two portraits can be
// compared if they have the same frame.
class Portrait {
 public:
  static constexpr uint32_t kNothing = UINT32_MAX;

  struct Pixel {
    float depth = 0;  // As a share of the frame's diagonal.
    uint32_t triangle = kNothing;
  };

  // `frame` has a size, and holds the positions. Unless they are `two_sided`, triangles have no back.
  Portrait(const Box& frame, std::span<const glm::vec3> positions, std::span<const uint32_t> indices,
           bool two_sided);

  // 0 for the same shape, and 1 if they cover no pixel in common. Depth counts less than outline.
  double DifferenceFrom(const Portrait& other) const;

  // Of all the pictures.
  const std::vector<Pixel>& pixels() const { return pixels_; }

 private:
  std::vector<Pixel> pixels_;
};

}  // namespace vicinity::cli
