#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace vicinity::cli {

// Where a raster lies on a map.
struct Placement {
  // As GDAL has it: x of the first cell's outer corner, its steps for a column and a row, and the same for y.
  std::array<double, 6> transform{};
  std::string system;  // As WKT. Empty if the file names none.
};

struct RasterInfo {
  int64_t width = 0;
  int64_t height = 0;
  int channels = 1;  // Or 3, for red, green and blue, or 4 with alpha.
  bool has_other_channels = false;
  int integer_bits = 0;  // 0 for floats.
  bool is_signed = false;
  bool single_precision = false;
  // value * scale + offset is a height, in units of this many metres if the file names its unit.
  double scale = 1;
  double offset = 0;
  std::optional<double> metres_per_unit;
  std::optional<Placement> placement;
  bool headerless = false;
  // What looks wrong with the file, with its remedy.
  std::string doubt;
};

struct RasterRows {
  std::vector<double> values;  // Row by row, with a sample's channels side by side.
  std::vector<uint8_t> valid;  // For each sample: 0 if the file marks it as void.
};

// A grid of numbers in a file, before they are understood as heights or a layer. One thread.
class Raster {
 public:
  virtual ~Raster() = default;

  virtual const RasterInfo& info() const = 0;
  // Rows are in file order, and fastest to read in that order.
  virtual absl::Status Read(int64_t first_row, int64_t count, RasterRows& rows) = 0;
};

// A raster that need not be open. Errors from `open` and from the raster name the file.
struct RasterFile {
  std::string name;
  RasterInfo info;
  std::function<absl::StatusOr<std::unique_ptr<Raster>>()> open;
};

}  // namespace vicinity::cli
