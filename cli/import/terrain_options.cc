#include "cli/import/terrain_options.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"
#include "proto/layers.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

absl::Status Require(bool condition, const std::string& message) {
  return condition ? absl::OkStatus() : absl::InvalidArgumentError(message);
}

absl::Status CheckHeights(const TerrainOptions& options) {
  const glm::dvec2 range = options.height_range.value_or(glm::dvec2(0, 1));
  VIC_RETURN_IF_ERROR(Require(range.x < range.y && std::isfinite(range.y - range.x),
                              "--height-range takes a height and a greater one, as in -100,900."));
  const double scale = options.height_scale.value_or(1);
  VIC_RETURN_IF_ERROR(
      Require(scale != 0 && std::isfinite(scale), "--height-scale takes a number other than 0."));
  VIC_RETURN_IF_ERROR(Require(!options.height_range || options.encoding == HeightEncoding::kNone,
                              "An --encoding gives metres already. Leave out --height-range."));
  return Require(!options.nodata || !options.keep_voids, "--nodata is either a number or none, not both.");
}

absl::Status CheckRawOptions(const TerrainOptions& options) {
  if (!options.size) return absl::OkStatus();
  constexpr int64_t kMost = std::numeric_limits<int32_t>::max();
  const auto [least, most] = std::minmax(options.size->x, options.size->y);
  VIC_RETURN_IF_ERROR(
      Require(least >= 2 && most <= kMost, absl::StrCat("--size takes two counts from 2 to ", kMost, ".")));
  return Require(options.encoding == HeightEncoding::kNone,
                 "--size is for a RAW file, and --encoding for an RGB image. Leave out one of them.");
}

absl::Status CheckLayers(const TerrainOptions& options) {
  std::vector<LayerSpec> layers = {{kHeightLayer}};
  for (const LayerFile& layer : options.layers) {
    VIC_RETURN_IF_ERROR(
        Require(!layer.file.empty(), absl::StrCat("--layer ", layer.name, " names no file.")));
    layers.push_back({layer.name});
  }
  const absl::Status valid = ValidateLayers(layers);
  return Require(valid.ok(), absl::StrCat("--layer: ", valid.message()));
}

}  // namespace

absl::Status CheckTerrainOptions(const TerrainOptions& options) {
  VIC_RETURN_IF_ERROR(Require(!options.files.empty() && std::ranges::count(options.files, "") == 0,
                              "Name the heightmap's file."));
  const Grid grid = {.region_size = options.region_size,
                     .origin = options.origin,
                     .spacing = options.spacing.value_or(glm::dvec2(1)),
                     .first = options.first,
                     .size = {2, 2}};
  VIC_RETURN_IF_ERROR(grid.Validate());
  VIC_RETURN_IF_ERROR(CheckHeights(options));
  VIC_RETURN_IF_ERROR(CheckRawOptions(options));
  return CheckLayers(options);
}

}  // namespace vicinity::cli
