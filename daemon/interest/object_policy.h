// A policy says where a viewer wants objects. ObjectInterest does the rest: tags, hysteresis, paging and
// ranks.
//
// To add one, write its function in a file in policies/, give it a value of ObjectPolicy, and list it here.
#pragma once

#include <array>

#include "daemon/interest/zone.h"
#include "proto/object.h"

namespace vicinity {

// Objects whose bounds touch the zone are chosen. `scale` multiplies the rule's lengths, and a larger one
// must give a zone that holds the smaller's. Objects are scanned only when the zone changes.
using ZoneFunction = Zone(const ObjectRule& rule, const glm::dvec3& position, double scale);

ZoneFunction SensorZone;
ZoneFunction ChunkZone;
ZoneFunction AllZone;

// In the order of ObjectPolicy.
inline constexpr std::array kZoneFunctions = {SensorZone, ChunkZone, AllZone};

}  // namespace vicinity
