#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/import/terrain_source.h"

namespace vicinity::cli {

// The samples that count as those of level-0 region (x, z). A shared edge goes with the region on its high
// side.
Rect OwnSamples(const Grid& grid, int32_t x, int32_t z);

// Cuts a source into regions, holding the samples of one row of regions at a time.
class RegionCutter {
 public:
  // `source` must outlive the cutter.
  explicit RegionCutter(const TerrainSource& source) : source_(&source) {}

  // A RegionFiller. What no sheet covers is a hole, with zero in the other layers, and a region that has no
  // other sample of its own is left out.
  absl::StatusOr<bool> Cut(int32_t x, int32_t z, std::span<const std::span<std::byte>> layers);

  // Where sheets disagreed about a height, for use after each region was cut once.
  std::vector<std::string> Warnings() const;

 private:
  struct Mismatch {
    uint64_t samples = 0;
    double worst = 0;
    int64_t column = 0;  // Of the worst.
    int64_t row = 0;
  };

  absl::Status MoveTo(int32_t z);
  // Fills the holes in `heights`, which start at (column, row), from a sheet.
  absl::Status Merge(size_t sheet, int64_t column, int64_t row, const Rect& own, std::span<float> heights);

  const TerrainSource* source_;
  std::optional<int32_t> z_;
  std::vector<size_t> held_;  // The sheets that touch row `z_`.
  std::vector<float> incoming_;
  std::map<std::pair<size_t, size_t>, Mismatch> mismatches_;  // By the sheets that won and lost.
};

}  // namespace vicinity::cli
