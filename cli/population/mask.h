#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/population/site.h"
#include "vicinity/v1/population.pb.h"

namespace vicinity::cli {

// Which pixels of an image count, and where they lie. docs/recipes.md describes the keys.
struct MaskSpec {
  std::string file;
  // Red, green, blue and perhaps alpha, from 0 to 255 whatever the image's depth.
  std::vector<double> colour = {255, 255, 255};
  // The most by which any of those may differ.
  double tolerance = 127.5;
  std::optional<Bounds> bounds;
  bool flip_rows = false;
};

// A mask without pixels draws a warning. Messages begin with the file's path.
absl::StatusOr<v1::Mask> ReadMask(const MaskSpec& spec, const std::optional<Site>& site,
                                  std::vector<std::string>& warnings);

// Those that are set, and that touch `bounds` if there are any.
uint64_t CountPixels(const v1::Mask& mask, const std::optional<Bounds>& bounds = std::nullopt);

}  // namespace vicinity::cli
