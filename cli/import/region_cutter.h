#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "cli/import/height_reader.h"
#include "common/terrain_upload.h"
#include "proto/grid.h"

namespace vicinity::cli {

// Cuts a heightmap into regions, holding the samples of one row of regions at a time.
class RegionCutter {
 public:
  // If `flipped`, the file's last row is the terrain's first. `reader` must outlive the cutter.
  RegionCutter(HeightReader& reader, const Grid& grid, bool flipped)
      : reader_(&reader), grid_(grid), flipped_(flipped) {}

  // The order of regions in which the file is read once, from start to end.
  RowOrder order() const { return flipped_ ? RowOrder::kHighZFirst : RowOrder::kLowZFirst; }

  // Writes the heights of level-0 region (x, z).
  absl::Status Cut(int32_t x, int32_t z, std::span<std::byte> heights);

 private:
  int64_t FileRow(int64_t row) const { return flipped_ ? grid_.size[1] - 1 - row : row; }
  absl::Status Hold(const Range& file_rows);

  HeightReader* reader_;
  Grid grid_;
  bool flipped_;
  Range held_;  // The file rows in `samples_`.
  std::vector<float> samples_;
};

}  // namespace vicinity::cli
