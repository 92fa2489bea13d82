#include "cli/import/tile_layout.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "cli/import/georeference.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

// In cells. Text formats round their corners and cell sizes.
constexpr double kTolerance = 0.1;
constexpr double kMostCells = 1e9;

Footprint FootprintOf(const RasterFile& file) {
  return FootprintOf(*file.info.placement, {file.info.width, file.info.height});
}

absl::Status CheckPlaced(const RasterFile& file) {
  const auto finite = [](double number) { return std::isfinite(number); };
  if (!file.info.placement || !std::ranges::all_of(file.info.placement->transform, finite)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%s has no georeferencing, so its place among the tiles is not known. Give it a world file, or join "
        "the tiles into one image. If it is not a heightmap, give it with --layer NAME=FILE.",
        file.name));
  }
  if (OrientationOf(file.info.placement).rotated) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%s is rotated, so it cannot be joined to other tiles. Merge them with gdalwarp first.", file.name));
  }
  return absl::OkStatus();
}

absl::Status CheckAlike(const RasterFile& first, const RasterFile& file) {
  const std::string& system = first.info.placement->system;
  if (!AreSameSystem(system, file.info.placement->system)) {
    return absl::InvalidArgumentError(
        absl::StrFormat("The tiles differ in coordinate system: %s has %s, and %s has %s. Reproject them to "
                        "one with gdalwarp.",
                        first.name, SystemName(system), file.name, SystemName(file.info.placement->system)));
  }
  const Footprint a = FootprintOf(first);
  const Footprint b = FootprintOf(file);
  const auto same = [](double cell, double other, int64_t count) {
    return std::abs(cell - other) * static_cast<double>(std::max<int64_t>(count, 100)) < kTolerance * cell;
  };
  if (same(a.cell_x, b.cell_x, file.info.width) && same(a.cell_y, b.cell_y, file.info.height)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrFormat("The tiles differ in resolution: %s has cells of %.9g x %.9g, and %s of %.9g x %.9g. "
                      "Resample them to one with gdalwarp -tr.",
                      first.name, a.cell_x, a.cell_y, file.name, b.cell_x, b.cell_y));
}

// Tiles on both sides of longitude 180 are neighbours, not a world apart.
void JoinAcrossAntimeridian(std::vector<RasterFile>& files) {
  const auto by_west = [](const RasterFile& file) { return FootprintOf(file).west; };
  std::ranges::stable_sort(files, {}, by_west);
  for (size_t i = 1; i < files.size(); ++i) {
    const Footprint previous = FootprintOf(files[i - 1]);
    const double east = previous.west + previous.cell_x * static_cast<double>(files[i - 1].info.width);
    if (by_west(files[i]) - east <= 180) continue;
    for (size_t j = 0; j < i; ++j) files[j].info.placement->transform[0] += 360;
    return;
  }
}

// Where `file` starts, counted from the start of `first`.
absl::StatusOr<glm::i64vec2> OffsetOf(const RasterFile& first, const RasterFile& file) {
  const Footprint a = FootprintOf(first);
  const Footprint b = FootprintOf(file);
  const double x = (b.west - a.west) / a.cell_x;
  const double y = (a.north - b.north) / a.cell_y;
  if (!(std::abs(x) < kMostCells && std::abs(y) < kMostCells)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%s and %s are too far apart to be one terrain. Check their georeferencing.", first.name, file.name));
  }
  const double off_grid = std::max(std::abs(x - std::round(x)), std::abs(y - std::round(y)));
  if (off_grid <= kTolerance) return glm::i64vec2(std::llround(x), std::llround(y));
  return absl::InvalidArgumentError(
      absl::StrFormat("The samples of %s lie %.2f of a cell off the grid of %s. Resample them to one grid "
                      "with gdalwarp -tap.",
                      file.name, off_grid, first.name));
}

Rect WindowAt(glm::i64vec2 start, const RasterInfo& info) {
  return {{start.x, start.x + info.width - 1}, {start.y, start.y + info.height - 1}};
}

}  // namespace

Footprint FootprintOf(const Placement& placement, glm::i64vec2 size) {
  const std::array<double, 6>& transform = placement.transform;
  return {.west = transform[0] + std::min(0.0, transform[1] * static_cast<double>(size.x)),
          .north = transform[3] + std::max(0.0, transform[5] * static_cast<double>(size.y)),
          .cell_x = std::abs(transform[1]),
          .cell_y = std::abs(transform[5])};
}

absl::StatusOr<TileLayout> LayOutTiles(std::vector<RasterFile> files) {
  if (files.size() == 1) {
    const RasterInfo& info = files[0].info;
    return TileLayout{{{files[0], WindowAt({0, 0}, info)}}, {info.width, info.height}, info.placement};
  }
  std::ranges::sort(files, {}, &RasterFile::name);
  for (const RasterFile& file : files) {
    VIC_RETURN_IF_ERROR(CheckPlaced(file));
    VIC_RETURN_IF_ERROR(CheckAlike(files[0], file));
  }
  if (IsInDegrees(files[0].info.placement->system)) JoinAcrossAntimeridian(files);

  std::vector<glm::i64vec2> offsets;
  glm::i64vec2 least(0, 0);
  for (const RasterFile& file : files) {
    VIC_ASSIGN_OR_RETURN(offsets.emplace_back(), OffsetOf(files[0], file));
    least = {std::min(least.x, offsets.back().x), std::min(least.y, offsets.back().y)};
  }
  const Footprint first = FootprintOf(files[0]);
  TileLayout layout;
  layout.placement = {{first.west + static_cast<double>(least.x) * first.cell_x, first.cell_x, 0,
                       first.north - static_cast<double>(least.y) * first.cell_y, 0, -first.cell_y},
                      files[0].info.placement->system};
  for (size_t i = 0; i < files.size(); ++i) {
    const Rect window = WindowAt(offsets[i] - least, files[i].info);
    layout.size = {std::max(layout.size.x, window.x.last + 1), std::max(layout.size.y, window.z.last + 1)};
    layout.tiles.push_back({std::move(files[i]), window});
  }
  std::ranges::stable_sort(
      layout.tiles, {}, [](const Tile& tile) { return std::pair(tile.window.z.first, tile.window.x.first); });
  return layout;
}

}  // namespace vicinity::cli
