#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "cli/import/raster.h"
#include "cli/import/sheet.h"

namespace vicinity::cli {

// How a raster's values become the samples of one layer.
struct Conversion {
  size_t sample_bytes = 0;
  // Writes one sample for each of those in the rows.
  std::function<void(const RasterRows&, std::span<std::byte>)> decode;
  bool reverse_rows = false;
  bool reverse_columns = false;
};

// The window may be larger than the raster: its last row and column then repeat. `resources` must outlive the
// sheet.
std::unique_ptr<Sheet> MakeRasterSheet(RasterFile file, const Rect& window, int64_t layer,
                                       Conversion conversion, int region_size, SheetResources& resources);

}  // namespace vicinity::cli
