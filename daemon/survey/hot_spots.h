#pragma once

#include <vector>

#include "daemon/survey/subject.h"

namespace vicinity::survey {

struct Place {
  glm::dvec3 position{0};
  // Where there is ground, the viewer stands on it, and `position.y` is for where there is none.
  bool on_ground = false;
};

// What one pass over the world's content finds.
struct Census {
  // Places that a grid may miss, likeliest first: area marks, overlaps of triggers, dense or heavy chunks of
  // objects, owners of attachments, and placements.
  std::vector<Place> spots;
  // How many of the first are visited whatever the effort.
  size_t sure_spots = 0;
  // Of the objects outside areas.
  MapRect object_bounds;
  uint64_t area_objects = 0;
  // The median Y of the spots that have their own.
  double usual_height = 0;
};

// `spread` is the width of the space in which one viewer holds objects.
absl::StatusOr<Census> TakeCensus(const Subject& subject, const MapRect& bounds, double spread, Pace& pace);

}  // namespace vicinity::survey
