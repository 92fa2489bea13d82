#pragma once

#include <string>

namespace vicinity::cli {

// The options of `apply`. docs/recipes.md describes them.
struct ApplyOptions {
  std::string recipe;
  bool watch = false;
  bool dry_run = false;
  bool force = false;
};

}  // namespace vicinity::cli
