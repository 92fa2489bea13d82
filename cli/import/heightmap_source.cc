#include "cli/import/heightmap_source.h"

#include <algorithm>
#include <climits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/import/formats/raster_files.h"
#include "cli/import/georeference.h"
#include "cli/import/height_decoder.h"
#include "cli/import/raster_sheet.h"
#include "cli/import/tile_layout.h"
#include "cli/output.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

// A row is read whole, at up to 33 bytes a sample.
constexpr int64_t kMostColumns = 1 << 22;

absl::Status CheckFits(const RasterFile& file, const TerrainOptions& options) {
  const RasterInfo& info = file.info;
  if (options.encoding != HeightEncoding::kNone && (info.channels < 3 || info.integer_bits != 8)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%s is not an 8-bit RGB image, so its heights cannot be packed in one. Leave out --encoding.",
        file.name));
  }
  const auto is_raw = [](const LayerFile& layer) { return HasRawExtension(layer.file); };
  if (!info.headerless &&
      (options.size || (options.byte_order && std::ranges::none_of(options.layers, is_raw)))) {
    return absl::InvalidArgumentError(
        absl::StrFormat("%s gives its own size and byte order. Leave out %s, which is for RAW files.",
                        file.name, options.size ? "--size" : "--byte-order"));
  }
  if (info.width > kMostColumns) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "%s is %d samples wide, and the limit for one file is %d. Crop it, or cut it into tiles.", file.name,
        info.width, kMostColumns));
  }
  return absl::OkStatus();
}

absl::StatusOr<TileLayout> FindTiles(const std::vector<std::string>& paths, const TerrainOptions& options) {
  ProgressLine progress;
  std::vector<RasterFile> files;
  for (size_t i = 0; i < paths.size(); ++i) {
    progress.ShowBar("Opening", static_cast<double>(i) / static_cast<double>(paths.size()));
    VIC_ASSIGN_OR_RETURN(std::vector<RasterFile> found,
                         FindRasters(paths[i], {options.size, options.byte_order}));
    for (RasterFile& file : found) {
      VIC_RETURN_IF_ERROR(CheckFits(file, options));
      files.push_back(std::move(file));
    }
  }
  return LayOutTiles(std::move(files));
}

void AddTile(const Tile& tile, const TerrainOptions& options, const std::shared_ptr<HeightTally>& tally,
             TerrainSource& source) {
  Rect window = tile.window;
  const int64_t last_row = source.grid.size.y - 1;
  if (options.flip_rows) window.z = {last_row - window.z.last, last_row - window.z.first};
  window = {{window.x.first + options.first.x, window.x.last + options.first.x},
            {window.z.first + options.first.y, window.z.last + options.first.y}};
  const Orientation orientation = OrientationOf(tile.file.info.placement);
  const auto decode = [decoder = HeightDecoder(tile.file.info, options), tally](
                          const RasterRows& rows, std::span<std::byte> samples) {
    decoder.Decode(rows, {reinterpret_cast<float*>(samples.data()), samples.size() / sizeof(float)}, *tally);
  };
  const Conversion conversion = {sizeof(float), decode, orientation.south_first != options.flip_rows,
                                 orientation.east_first};
  if (source.sheets.empty()) source.high_z_first = conversion.reverse_rows;
  source.sheets.push_back(
      MakeRasterSheet(tile.file, window, 0, conversion, options.region_size, *source.resources));
  if (!tile.file.info.doubt.empty()) source.warnings.push_back(tile.file.name + ": " + tile.file.info.doubt);
}

}  // namespace

absl::StatusOr<TerrainSource> OpenHeightmaps(const std::vector<std::string>& paths,
                                             const TerrainOptions& options) {
  VIC_ASSIGN_OR_RETURN(const TileLayout layout, FindTiles(paths, options));
  const GroundScale ground = layout.placement ? MeasureGround(*layout.placement, layout.size) : GroundScale();
  TerrainSource source = {
      .name = NameOfFiles(layout.tiles[0].file.name, layout.tiles.size()),
      .grid = {.region_size = options.region_size,
               .origin = options.origin,
               .spacing = options.spacing.value_or(ground.spacing.value_or(glm::dvec2(1))),
               .first = options.first,
               .size = layout.size},
      .layers = {{kHeightLayer, SampleType::kFloat32}},
      .placement = layout.placement};
  if (!options.spacing && !ground.spacing_warning.empty()) {
    source.warnings.push_back(source.name + ": " + ground.spacing_warning);
  }
  if (OrientationOf(layout.placement).rotated) {
    source.warnings.push_back(source.name +
                              ": its grid is rotated and is kept so: north will not be along -Z.");
  }

  // One tally for all, as a flat tile among hills is nothing to warn of.
  const auto tally = std::make_shared<HeightTally>();
  for (const Tile& tile : layout.tiles) AddTile(tile, options, tally, source);
  const Tile& coarsest = *std::ranges::min_element(layout.tiles, {}, [](const Tile& tile) {
    return tile.file.info.integer_bits > 0 ? tile.file.info.integer_bits : INT_MAX;
  });
  source.reviews.emplace_back([decoder = HeightDecoder(coarsest.file.info, options), tally,
                               name = source.name, unit = ground.metres_per_map_unit] {
    std::vector<std::string> warnings = decoder.Warnings(*tally, unit);
    for (std::string& warning : warnings) warning = absl::StrCat(name, ": ", warning);
    return warnings;
  });
  return source;
}

}  // namespace vicinity::cli
