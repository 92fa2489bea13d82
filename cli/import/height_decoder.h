#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "cli/import/raster.h"
#include "cli/import/terrain_options.h"

namespace vicinity::cli {

// What the rows that were decoded so far held.
struct HeightTally {
  float min = std::numeric_limits<float>::infinity();
  float max = -std::numeric_limits<float>::infinity();
  // Holes that nothing declared, by cause.
  uint64_t infinite = 0;
  uint64_t undeclared = 0;
  double undeclared_value = 0;
  // Samples whose red, green and blue differ.
  uint64_t coloured = 0;
};

// Turns a raster's values into metres and holes, as the file and the options say.
class HeightDecoder {
 public:
  // With an encoding, the raster must be 8-bit RGB. `options` must outlive the decoder.
  HeightDecoder(const RasterInfo& info, const TerrainOptions& options);

  // A hole is NaN.
  void Decode(const RasterRows& rows, std::span<float> heights, HeightTally& tally) const;

  // What looks wrong in a tally of whole rasters like this one, each with its remedy.
  std::vector<std::string> Warnings(const HeightTally& tally, double metres_per_map_unit) const;

 private:
  double Unpack(const double* channels) const;
  float Height(double value, bool valid, HeightTally& tally) const;
  // Empty if the heights look like metres.
  std::string DoubtUnit(const HeightTally& tally, double metres_per_map_unit) const;

  const TerrainOptions* options_;
  int channels_;
  int integer_bits_;
  bool names_unit_;
  double scale_ = 1;
  double offset_ = 0;
  double nodata_ = std::numeric_limits<double>::quiet_NaN();
  bool guess_voids_ = false;
};

}  // namespace vicinity::cli
