// The daemon's Survey service, without its gRPC headers. Every call blocks.
#pragma once

#include "absl/status/statusor.h"
#include "cli/globals.h"
#include "vicinity/v1/survey.pb.h"

namespace vicinity::cli {

absl::StatusOr<v1::WorldMap> GetMap(const Globals& globals, const v1::GetMapRequest& request);
// With a progress bar.
absl::StatusOr<v1::Budget> GetBudget(const Globals& globals, const v1::GetBudgetRequest& request);

}  // namespace vicinity::cli
