#pragma once

#include "cli/population/model_library.h"
#include "cli/recipe/value.h"

namespace vicinity::cli {

struct ModelTable {
  ModelSpec spec;
  Place place;  // Of its `file`.
};

// Opens no source.
absl::StatusOr<ModelTable> ParseModelTable(const Value& table);

}  // namespace vicinity::cli
