#pragma once

#include "absl/status/status.h"
#include "cli/globals.h"
#include "cli/recipe/apply_options.h"

namespace vicinity::cli {

// Applies a recipe now and after each save of it or of a source, and prints each outcome. Only SIGINT,
// SIGTERM or output that cannot be written ends it. A signal during an application ends the process.
absl::Status Watch(const Globals& globals, const ApplyOptions& options);

}  // namespace vicinity::cli
