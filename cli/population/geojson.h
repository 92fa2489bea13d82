// GDAL's own reader is not used: it follows a file's links to servers, and drops what it cannot read without
// saying where.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/population/shapes.h"

namespace vicinity::cli {

// A feature passes if each of these properties has one of the values. Numbers are compared as numbers.
using FeatureFilter = std::map<std::string, std::vector<std::string>>;

// The polygons of those features that pass, of which there is at least one. Messages begin with `path`.
absl::StatusOr<Shapes> ReadGeoJson(const std::string& path, const FeatureFilter& filter,
                                   std::vector<std::string>& warnings);

}  // namespace vicinity::cli
