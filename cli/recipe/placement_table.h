#pragma once

#include <string>
#include <vector>

#include "cli/recipe/plot_table.h"

namespace vicinity::cli {

// The model that paves streets unless the recipe names another.
inline constexpr char kBuiltInStreet[] = "built-in street";

// A [[scatter]] or a [[district]].
struct PlacementTable {
  v1::Placement placement;  // Valid, but without its plot and exclusions.
  PlotTable plot;
  std::vector<PlotTable> exclusions;
  Place place;  // Of its `density`, or else of the table.
};

// What a table may refer to.
struct KnownNames {
  std::vector<std::string> models;
  std::vector<std::string> placements;
};

// The table's key says which of the two it is. Opens no source.
absl::StatusOr<PlacementTable> ParsePlacementTable(const Value& table, const KnownNames& known);

}  // namespace vicinity::cli
