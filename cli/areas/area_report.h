// Areas, and changes to them, as the commands print them.
#pragma once

#include <string>

#include "cli/json.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity::cli {

bool HasChanges(const v1::ImportAreasResponse& response);
Json ChangesJson(const v1::ImportAreasResponse& response);
std::string ChangesText(const v1::ImportAreasResponse& response);

Json VectorJson(const v1::Vec3& vector);
// A radius, or a list of half extents.
Json ExtentJson(const v1::Extent& extent);
// "130 m", or "10 x 4 x 10 m" for half extents.
std::string ExtentText(const v1::Extent& extent);
// Null if it is empty.
Json TextOrNull(const std::string& text);

}  // namespace vicinity::cli
