// The fields of the probe's answers.
#pragma once

#include <string>
#include "cli/json.h"
#include "vicinity/vicinity.hpp"

namespace vicinity::cli {

Json GroundJson(const Ground& ground);
Json StatsJson(const Stats& stats);
Json MapJson(const RegionMap& map);
Json VectorJson(const Vec3& vector);
Json ObjectJson(const Object& object);
Json AreaJson(const Client& client, const Area& area);
std::string HexId(const Id& id);

}  // namespace vicinity::cli
