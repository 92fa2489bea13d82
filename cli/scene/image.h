#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace vicinity::scene {

inline constexpr int kMaxImageSide = 16384;

// RGBA, 8 bits each, top row first.
struct Pixels {
  int width = 0;
  int height = 0;
  std::vector<uint8_t> rgba;
};

// For a PNG or a JPEG file. The message goes on from the image's name: "is damaged".
absl::StatusOr<Pixels> DecodeImage(std::string_view encoded);

}  // namespace vicinity::scene
