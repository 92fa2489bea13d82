#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/areas/asset_set.h"
#include "cli/recipe/population_tables.h"

namespace vicinity::cli {

// A recipe's population with all its sources read, valid and ready to be sent.
struct PopulationPlan {
  // What can be said of a placement without the daemon.
  struct Outlook {
    // Of its plot on the terrain, before exclusions and the ground have their say.
    double instances = 0;
    // A warning already says why it places nothing.
    bool barren = false;
  };

  // `site` is the terrain that it will stand on. Errors and warnings give their place in the recipe.
  static absl::StatusOr<std::unique_ptr<PopulationPlan>> Make(const PopulationTables& tables,
                                                              const std::optional<Site>& site);

  v1::Population population;
  AssetSet assets;
  std::vector<ModelLibrary::Made> models;
  std::vector<Outlook> outlooks;  // One for each placement.
  std::vector<std::string> warnings;
};

}  // namespace vicinity::cli
