// What `info` and `apply` say of a population.
#pragma once

#include <string>

#include "cli/json.h"
#include "vicinity/v1/population.pb.h"

namespace vicinity::cli {

// An object with "instances", "placements" and "models".
Json PopulationJson(const v1::PopulationSummary& summary);
// If the counts are `estimated`, each says so.
std::string PopulationText(const v1::PopulationSummary& summary, bool estimated = false);

}  // namespace vicinity::cli
