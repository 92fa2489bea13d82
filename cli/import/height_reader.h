#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/import/raster.h"
#include "cli/import/terrain_options.h"

namespace vicinity::cli {

// What the rows that were read so far held.
struct Survey {
  float min = std::numeric_limits<float>::infinity();
  float max = -std::numeric_limits<float>::infinity();
  uint64_t holes = 0;
  // Holes that nothing declared, by cause.
  uint64_t infinite = 0;
  uint64_t undeclared = 0;
  double undeclared_value = 0;
  // Samples whose red, green and blue differ.
  uint64_t coloured = 0;
};

// Turns a raster's values into metres and holes, as the file and the options say.
class HeightReader {
 public:
  // `raster` must outlive the reader.
  static absl::StatusOr<HeightReader> Make(Raster& raster, const TerrainOptions& options);

  // Fills `heights` with whole rows in file order, each from west to east. A hole is NaN.
  absl::Status Read(int64_t first_row, std::span<float> heights);
  // How many rows to ask for to keep Read()'s own buffers full.
  int64_t rows_at_once() const;

  const Survey& survey() const { return survey_; }
  // What looks wrong, each with its remedy. For use after every row was read once.
  std::vector<std::string> Warnings() const;

 private:
  HeightReader(Raster& raster, const TerrainOptions& options);

  double Decode(const double* channels) const;
  float Height(double value, bool valid);

  Raster* raster_;
  TerrainOptions options_;
  double scale_ = 1;
  double offset_ = 0;
  double nodata_ = std::numeric_limits<double>::quiet_NaN();
  bool guess_voids_ = false;
  RasterRows rows_;
  Survey survey_;
};

}  // namespace vicinity::cli
