#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/import/terrain_options.h"
#include "cli/recipe/value.h"

namespace vicinity::cli {

// A path as it is in TerrainOptions, and the key that gave it.
struct NamedFile {
  std::string path;
  Place place;
};

// A recipe's [terrain], checked. Whether its files exist is not.
struct TerrainTable {
  TerrainOptions options;
  Place place;
  // The heights first, so never empty.
  std::vector<NamedFile> files;
};

absl::StatusOr<TerrainTable> ParseTerrainTable(const Value& table);

// A sentence that says how a recipe writes the options of `import terrain` that `message` names. Empty if it
// names none.
std::string AdviceForRecipe(const std::string& message);

}  // namespace vicinity::cli
