#pragma once

#include "absl/status/status.h"
#include "cli/export/export_options.h"
#include "cli/globals.h"

namespace vicinity::cli {

// Writes one layer to a file, a band of rows at a time, and prints what it wrote. A failure leaves any old
// file as it was.
absl::Status ExportTerrain(const Globals& globals, const ExportOptions& options);

}  // namespace vicinity::cli
