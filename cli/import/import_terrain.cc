#include "cli/import/import_terrain.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/daemon_calls.h"
#include "cli/import/gdal_raster.h"
#include "cli/import/height_reader.h"
#include "cli/import/region_cutter.h"
#include "cli/output.h"
#include "cli/terrain_report.h"
#include "common/os.h"
#include "common/text.h"
#include "common/world_folder.h"
#include "proto/convert.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

LayerSpec HeightLayer() { return {kHeightLayer, SampleType::kFloat32}; }

absl::StatusOr<Grid> GridFor(const RasterInfo& info, const TerrainOptions& options) {
  const Grid grid = {.region_size = options.region_size,
                     .origin = options.origin,
                     .spacing = options.spacing.value_or(info.georeference.spacing.value_or(glm::dvec2(1))),
                     .size = {info.width, info.height}};
  if (const absl::Status valid = grid.Validate(); !valid.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(options.files[0], ": ", valid.message()));
  }
  // Reading takes about as much again as 16 rows of heights.
  const uint64_t bytes = sizeof(float) * info.width * (std::min<int64_t>(grid.side(), info.height) + 16);
  if (bytes > os::PhysicalMemoryBytes() / 2) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("%s is %d samples wide, so one row of regions would take %s of memory. Lower "
                        "--region-size, or crop it.",
                        options.files[0], info.width, FormatBytes(bytes)));
  }
  return grid;
}

// Reads every row, and describes the terrain that they make.
absl::StatusOr<v1::Terrain> SurveyFile(HeightReader& reader, const Grid& grid, const std::string& file) {
  ProgressLine progress;
  std::vector<float> heights;
  for (int64_t row = 0; row < grid.size[1]; row += reader.rows_at_once()) {
    progress.ShowBar("Checking", static_cast<double>(row) / static_cast<double>(grid.size[1]));
    heights.resize(std::min(reader.rows_at_once(), grid.size[1] - row) * grid.size[0]);
    VIC_RETURN_IF_ERROR(reader.Read(row, heights));
  }
  const Survey& survey = reader.survey();
  if (survey.min > survey.max) {
    return absl::InvalidArgumentError(absl::StrCat(
        file,
        " has no ground: every sample is nodata, transparent or not finite. If it marks its heights as "
        "void by mistake, give --nodata none."));
  }
  v1::Terrain terrain;
  *terrain.mutable_grid() = ToProto(grid);
  *terrain.add_layers() = ToProto(HeightLayer());
  terrain.set_levels(grid.LevelCount());
  terrain.set_min_height(survey.min);
  terrain.set_max_height(survey.max);
  terrain.set_holes(survey.holes);
  return terrain;
}

// Prints the warnings, and returns them.
Json GiveWarnings(const HeightReader& reader, const Georeference& georeference,
                  const TerrainOptions& options) {
  std::vector<std::string> warnings = reader.Warnings();
  if (!options.spacing && !georeference.spacing_warning.empty())
    warnings.push_back(georeference.spacing_warning);
  if (georeference.rotated) {
    warnings.emplace_back("its grid is rotated and is kept so: north will not be along -Z.");
  }
  Json given = Json::Array();
  for (const std::string& warning : warnings) {
    const std::string message = absl::StrCat(options.files[0], ": ", warning);
    Warn(message);
    given.Append(message);
  }
  return given;
}

absl::StatusOr<v1::ImportTerrainResponse> Store(const Globals& globals, HeightReader& reader,
                                                const Grid& grid, bool flipped,
                                                const TerrainOptions& options) {
  RegionCutter cutter(reader, grid, flipped);
  const auto fill = [&](int32_t x, int32_t z,
                        std::span<const std::span<std::byte>> layers) -> absl::StatusOr<bool> {
    VIC_RETURN_IF_ERROR(cutter.Cut(x, z, layers[0]));
    return true;
  };
  return ReplaceTerrain(globals, grid, {HeightLayer()}, fill,
                        {cutter.order(), options.force, options.source});
}

}  // namespace

std::vector<std::string> SourceFiles(const TerrainOptions& options) { return options.files; }

absl::StatusOr<ImportReport> ImportTerrain(const Globals& globals, const TerrainOptions& options) {
  // Spares the user a long read that could only end in this error.
  if (!globals.world.empty()) VIC_RETURN_IF_ERROR(InspectFolder(globals.world).status());
  VIC_ASSIGN_OR_RETURN(const std::unique_ptr<Raster> raster, OpenGdalRaster(options.files[0]));
  const Georeference& georeference = raster->info().georeference;
  VIC_ASSIGN_OR_RETURN(const Grid grid, GridFor(raster->info(), options));
  VIC_ASSIGN_OR_RETURN(HeightReader reader, HeightReader::Make(*raster, options));
  VIC_ASSIGN_OR_RETURN(const v1::Terrain terrain, SurveyFile(reader, grid, options.files[0]));
  const Json warnings = GiveWarnings(reader, georeference, options);

  Json json = Json::Object({{"terrain", TerrainJson(terrain)}});
  std::string text = TerrainText(terrain) + Field("Stored", "nothing: this was a dry run");
  if (!options.dry_run) {
    VIC_ASSIGN_OR_RETURN(
        const v1::ImportTerrainResponse stored,
        Store(globals, reader, grid, options.flip_rows != georeference.south_first, options));
    json = StoredJson(stored);
    text = StoredText(stored);
  }
  json.Set("dry_run", options.dry_run);
  json.Set("warnings", warnings);
  return ImportReport{json, text};
}

}  // namespace vicinity::cli
