#include "cli/import/import_terrain.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "cli/daemon_imports.h"
#include "cli/import/formats/file_checks.h"
#include "cli/import/georeference.h"
#include "cli/import/heightmap_source.h"
#include "cli/import/layer_source.h"
#include "cli/import/region_cutter.h"
#include "cli/import/source_files.h"
#include "cli/import/survey.h"
#include "cli/import/terrain3d_source.h"
#include "cli/output.h"
#include "cli/terrain_report.h"
#include "common/world_folder.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

// Each is visited, even if it is empty.
constexpr int64_t kMostRegions = 1 << 26;
constexpr size_t kMostSystemBytes = 64 << 10;

absl::StatusOr<std::vector<std::string>> ExpandFolders(const TerrainOptions& options) {
  const auto is_layer = [&](const std::string& path) {
    std::error_code ignored;
    return std::ranges::any_of(options.layers, [&](const LayerFile& layer) {
      return std::filesystem::equivalent(path, layer.file, ignored);
    });
  };
  std::vector<std::string> paths;
  for (const std::string& argument : options.files) {
    std::vector<std::string> files = {argument};
    if (IsFolder(argument)) {
      files = HeightmapsIn(argument);
      std::erase_if(files, is_layer);
    }
    if (files.empty()) {
      return absl::InvalidArgumentError(absl::StrCat(
          argument,
          " is a directory with no Terrain3D regions and no elevation tiles. Name a heightmap file."));
    }
    paths.insert(paths.end(), files.begin(), files.end());
  }
  return paths;
}

absl::StatusOr<TerrainSource> OpenSource(const TerrainOptions& options) {
  VIC_ASSIGN_OR_RETURN(const std::vector<std::string> paths, ExpandFolders(options));
  const bool terrain3d = std::ranges::count(paths, ".res", ExtensionOf) > 0;
  VIC_ASSIGN_OR_RETURN(TerrainSource source,
                       terrain3d ? OpenTerrain3d(paths, options) : OpenHeightmaps(paths, options));
  const Grid& grid = source.grid;
  if (const absl::Status valid = grid.Validate(); !valid.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(source.name, ": ", valid.message()));
  }
  if (grid.Regions(0, 0).size() * grid.Regions(1, 0).size() > kMostRegions) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("%s: %d x %d samples are more than %d regions. Leave out any file that lies far from "
                        "the rest, or raise --region-size.",
                        source.name, grid.size.x, grid.size.y, kMostRegions));
  }
  for (const LayerFile& layer : options.layers) VIC_RETURN_IF_ERROR(AddLayer(layer, options, source));
  return source;
}

// Nothing if the files have none, or one that makes no sense.
std::optional<v1::Georeference> GeoreferenceOf(const TerrainSource& source, const TerrainOptions& options) {
  if (!source.placement) return std::nullopt;
  const auto [t, system] =
      PlaceSamples(*source.placement, source.grid.size, source.grid.first, options.flip_rows);
  if (!std::isfinite(t[0] + t[3]) || !std::isnormal(t[1] * t[5] - t[2] * t[4])) return std::nullopt;
  v1::Georeference georeference;
  if (system.size() <= kMostSystemBytes)
    georeference.set_crs(PlainText(absl::StrReplaceAll(system, {{"\n", " "}})));
  georeference.mutable_transform()->Add(t.begin(), t.end());
  return georeference;
}

// As the daemon will describe it.
v1::Terrain Foretell(const TerrainSource& source, const Survey& survey) {
  v1::Terrain terrain;
  *terrain.mutable_grid() = ToProto(source.grid);
  for (const LayerSpec& layer : source.layers) *terrain.add_layers() = ToProto(layer);
  terrain.set_levels(source.grid.LevelCount());
  terrain.set_min_height(survey.min);
  terrain.set_max_height(survey.max);
  terrain.set_holes(survey.holes);
  return terrain;
}

absl::StatusOr<v1::ImportTerrainResponse> Store(const Globals& globals, const TerrainSource& source,
                                                const TerrainOptions& options) {
  RegionCutter cutter(source);
  return ReplaceTerrain(globals, source.grid, source.layers, std::bind_front(&RegionCutter::Cut, &cutter),
                        {source.high_z_first ? RowOrder::kHighZFirst : RowOrder::kLowZFirst, options.force,
                         options.source, GeoreferenceOf(source, options)});
}

void AddFindings(const Grid& grid, const Survey& survey, ImportReport& report) {
  const glm::dvec2 highest = grid.origin + glm::dvec2(survey.highest) * grid.spacing;
  const glm::dvec2 size = glm::dvec2(grid.size - int64_t{1}) * grid.spacing / 1000.0;
  report.json.Set("size_km", Json::Array({size.x, size.y}));
  report.json.Set("highest", Json::Object({{"height", survey.max},
                                           {"x", highest.x},
                                           {"z", highest.y},
                                           {"column", survey.highest.x},
                                           {"row", survey.highest.y}}));
  report.text += Field("Highest", absl::StrFormat("%.6g m at x %.7g, z %.7g (column %d, row %d)", survey.max,
                                                  highest.x, highest.y, survey.highest.x, survey.highest.y));
}

}  // namespace

std::vector<std::string> SourceFiles(const TerrainOptions& options) {
  std::vector<std::string> paths = options.files;
  for (const std::string& argument : options.files) {
    if (IsFolder(argument)) std::ranges::move(HeightmapsIn(argument), std::back_inserter(paths));
  }
  for (const LayerFile& layer : options.layers) paths.push_back(layer.file);
  return WithSidecars(paths);
}

absl::StatusOr<v1::Terrain> OutlineTerrain(const TerrainOptions& options) {
  VIC_RETURN_IF_ERROR(CheckTerrainOptions(options));
  VIC_ASSIGN_OR_RETURN(const TerrainSource source, OpenSource(options));
  v1::Terrain terrain;
  *terrain.mutable_grid() = ToProto(source.grid);
  if (const auto georeference = GeoreferenceOf(source, options))
    *terrain.mutable_georeference() = *georeference;
  return terrain;
}

absl::StatusOr<ImportReport> ImportTerrain(const Globals& globals, const TerrainOptions& options) {
  VIC_RETURN_IF_ERROR(CheckTerrainOptions(options));
  // Spares the user a long read that could only end in this error.
  if (!globals.world.empty()) VIC_RETURN_IF_ERROR(InspectFolder(globals.world).status());
  VIC_ASSIGN_OR_RETURN(const TerrainSource source, OpenSource(options));
  VIC_ASSIGN_OR_RETURN(const Survey survey, SurveyTerrain(source));
  Json warnings = Json::Array();
  const auto warn = [&](const std::string& warning) {
    Warn(warning);
    warnings.Append(warning);
  };
  std::ranges::for_each(survey.warnings, warn);

  const v1::Terrain terrain = Foretell(source, survey);
  ImportReport report = {Json::Object({{"terrain", TerrainJson(terrain)}}),
                         TerrainText(terrain) + Field("Stored", "nothing: this was a dry run")};
  if (!options.dry_run) {
    VIC_ASSIGN_OR_RETURN(const v1::ImportTerrainResponse stored, Store(globals, source, options));
    std::ranges::for_each(StoredWarnings(stored), warn);
    report = {StoredJson(stored), StoredText(stored)};
  }
  AddFindings(source.grid, survey, report);
  report.json.Set("dry_run", options.dry_run);
  report.json.Set("warnings", warnings);
  return report;
}

}  // namespace vicinity::cli
