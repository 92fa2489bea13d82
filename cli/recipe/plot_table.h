// The keys by which a scatter, a district or an exclusion says where it is. Nothing here opens a source.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "cli/population/geojson.h"
#include "cli/population/mask.h"
#include "cli/recipe/value.h"

namespace vicinity::cli {

inline constexpr std::array kPlotKeys = {"polygon", "where", "crs", "circle", "mask"};

// Exactly one of `shapes`, `geojson`, `circles`, `mask` and `placement` is filled in.
struct PlotTable {
  Place place;
  Shapes shapes;
  std::string geojson;
  std::vector<v1::Circle> circles;
  std::optional<MaskSpec> mask;
  std::string placement;  // The name of the scatter or district whose plot this is.

  FeatureFilter where;
  std::string crs;  // Overrides that of the shapes or the file.
};

// From those of the table's keys that are among kPlotKeys. `subject` names it for messages.
absl::StatusOr<PlotTable> ParsePlot(const Value& table, const std::string& subject);

// The value of `exclude`. `placements` are the names that it may refer to.
absl::StatusOr<std::vector<PlotTable>> ParseExclusions(const Value& value,
                                                       const std::vector<std::string>& placements);

}  // namespace vicinity::cli
