#pragma once

#include "cli/apply_report.h"
#include "cli/areas/area_plan.h"
#include "cli/globals.h"

namespace vicinity::cli {

// Makes the areas and attachments of the plan's origin match it, and prints its warnings. A dry run creates
// no world, and may be given none.
absl::StatusOr<ApplyReport> StorePlan(const Globals& globals, const AreaPlan& plan, bool dry_run, bool force);

}  // namespace vicinity::cli
