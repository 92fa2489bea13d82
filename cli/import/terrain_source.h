#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/import/raster.h"
#include "cli/import/sheet.h"
#include "proto/grid.h"
#include "proto/layers.h"

namespace vicinity::cli {

// The files of an import, laid out as one terrain.
struct TerrainSource {
  std::string name;  // For messages.
  Grid grid;
  std::vector<LayerSpec> layers;
  std::optional<Placement> placement;  // Of the whole.
  // The order in which the heights are fastest to read.
  bool high_z_first = false;
  std::unique_ptr<SheetResources> resources = std::make_unique<SheetResources>();
  // Those with heights come first. Where they overlap, the first that has ground wins.
  std::vector<std::unique_ptr<Sheet>> sheets;

  // What looks wrong at first sight. Each names its file.
  std::vector<std::string> warnings;
  // Each gives more of those, once every sample has been read exactly once.
  std::vector<std::function<std::vector<std::string>()>> reviews;
};

// "a.tif", "a.tif and 3 more".
inline std::string NameOfFiles(const std::string& first, size_t count) {
  return count == 1 ? first : first + " and " + std::to_string(count - 1) + " more";
}

}  // namespace vicinity::cli
