#include "cli/import/survey.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/import/region_cutter.h"
#include "cli/output.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

void AddRegion(const Grid& grid, int32_t x, int32_t z, const float* heights, Survey& survey) {
  const Rect own = OwnSamples(grid, x, z);
  const glm::i64vec2 start = glm::i64vec2(x, z) * int64_t{grid.region_size};
  for (int64_t row = own.z.first; row <= own.z.last; ++row) {
    const std::span<const float> samples(heights + (row - start.y) * grid.side() + (own.x.first - start.x),
                                         own.x.size());
    float low = survey.min;
    float high = -INFINITY;
    uint64_t ground = 0;
    for (const float height : samples) {
      low = std::min(low, height);
      high = std::max(high, height);
      ground += std::isnan(height) ? 0 : 1;
    }
    survey.min = low;
    survey.holes -= ground;
    if (ground == 0 || high < survey.max || (high == survey.max && row >= survey.highest.y)) continue;
    survey.max = high;
    survey.highest = {own.x.first + (std::ranges::find(samples, high) - samples.begin()), row};
  }
}

// Counts overlaps twice, so it misses a gap that is smaller than they are.
std::string DoubtCoverage(const TerrainSource& source) {
  double covered = 0;
  for (const auto& sheet : source.sheets) {
    const SheetPlace& place = sheet->place();
    if (place.layers.Contains(0)) covered += static_cast<double>(place.window.area());
  }
  const double share = covered / static_cast<double>(source.grid.size.x * source.grid.size.y);
  if (share >= 1 || !source.placement) return "";
  return absl::StrFormat(
      "%s: the tiles leave a gap of about %.3g%% of the terrain, which became holes. Check that none is "
      "missing.",
      source.name, 100 * (1 - share));
}

}  // namespace

absl::StatusOr<Survey> SurveyTerrain(const TerrainSource& source) {
  const Grid& grid = source.grid;
  std::vector<std::vector<std::byte>> buffers;
  std::vector<std::span<std::byte>> layers;
  layers.reserve(source.layers.size());
  for (const LayerSpec& layer : source.layers) {
    layers.emplace_back(buffers.emplace_back(SampleBytes(layer.type) * grid.side() * grid.side()));
  }

  Survey survey = {.holes = static_cast<uint64_t>(grid.size.x * grid.size.y), .warnings = source.warnings};
  RegionCutter cutter(source);
  ProgressLine progress;
  const Range columns = grid.Regions(0, 0);
  const Range rows = grid.Regions(1, 0);
  for (int64_t row = 0; row < rows.size(); ++row) {
    progress.ShowBar("Checking", static_cast<double>(row) / static_cast<double>(rows.size()));
    const auto z = static_cast<int32_t>(source.high_z_first ? rows.last - row : rows.first + row);
    for (auto x = static_cast<int32_t>(columns.first); x <= columns.last; ++x) {
      VIC_ASSIGN_OR_RETURN(const bool present, cutter.Cut(x, z, layers));
      if (present) AddRegion(grid, x, z, reinterpret_cast<const float*>(layers[0].data()), survey);
    }
  }
  if (survey.min > survey.max) {
    return absl::InvalidArgumentError(absl::StrCat(
        source.name,
        " has no ground: every sample is nodata, transparent or not finite. If it marks its heights as "
        "void by mistake, give --nodata none."));
  }
  for (const auto& review : source.reviews) std::ranges::move(review(), std::back_inserter(survey.warnings));
  std::ranges::move(cutter.Warnings(), std::back_inserter(survey.warnings));
  if (std::string doubt = DoubtCoverage(source); !doubt.empty()) survey.warnings.push_back(std::move(doubt));
  return survey;
}

}  // namespace vicinity::cli
