#pragma once

#include <glm/vec3.hpp>
#include <span>
#include <string>

#include "absl/status/status.h"

namespace vicinity::bench {

// The areas in a village: itself, three houses that open at 15 m, and a cellar under each.
inline constexpr int kAreasInVillage = 7;
inline constexpr double kVillageOpens = 60;
inline constexpr double kStandInMetres = 400;

// Replaces the daemon's areas with a village at each place, called by its number. Each has a stand-in, and
// `objects` objects of its own, and each area in it has 4. They share 32 meshes of 64 KiB.
absl::Status ImportVillages(const std::string& address, std::span<const glm::dvec3> places, int objects);

}  // namespace vicinity::bench
