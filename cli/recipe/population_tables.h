#pragma once

#include <string>
#include <vector>

#include "cli/recipe/model_table.h"
#include "cli/recipe/placement_table.h"
#include "cli/recipe/terrain_table.h"

namespace vicinity::cli {

// The [[model]], [[scatter]] and [[district]] tables of a recipe, checked against one another.
struct PopulationTables {
  // Opens no source.
  static absl::StatusOr<PopulationTables> Parse(const Value& recipe);

  // The files that the tables name, in an order that only they decide.
  std::vector<NamedFile> Files() const;

  std::vector<ModelTable> models;
  std::vector<PlacementTable> placements;  // In the order of the file.
  bool written = false;                    // The recipe has any of the three keys, if only as an empty list.
  // Differs if any of their values does, whatever the comments and the order of the keys.
  std::string digest;
};

}  // namespace vicinity::cli
