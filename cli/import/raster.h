#pragma once

#include <cstdint>
#include <glm/ext/vector_double2.hpp>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace vicinity::cli {

// What a file says about where its samples are.
struct Georeference {
  std::optional<glm::dvec2> spacing;  // Metres on the ground.
  bool south_first = false;
  bool east_first = false;
  double metres_per_map_unit = 1;
  // A doubt about `spacing`, which is moot if the user gives one.
  std::string spacing_warning;
  bool rotated = false;
};

struct RasterInfo {
  int64_t width = 0;
  int64_t height = 0;
  int channels = 1;      // Or 3, for red, green and blue.
  int integer_bits = 0;  // 0 for floats.
  bool is_signed = false;
  bool single_precision = false;
  // value * scale + offset is a height, in units of this many metres if the file names its unit.
  double scale = 1;
  double offset = 0;
  std::optional<double> metres_per_unit;
  Georeference georeference;
};

struct RasterRows {
  std::vector<double> values;  // Row by row, with a sample's channels side by side.
  std::vector<uint8_t> valid;  // For each sample: 0 if the file marks it as void.
};

// A grid of numbers in a file, before they are understood as heights. One thread.
class Raster {
 public:
  virtual ~Raster() = default;

  virtual const RasterInfo& info() const = 0;
  // Rows are in file order, and fastest to read in that order.
  virtual absl::Status Read(int64_t first_row, int64_t count, RasterRows& rows) = 0;
};

}  // namespace vicinity::cli
