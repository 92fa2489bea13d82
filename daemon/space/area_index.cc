#include "daemon/space/area_index.h"

#include <cmath>
#include <glm/geometric.hpp>

#include "daemon/space/area_view.h"

namespace vicinity {
namespace {

constexpr double kLeastWidth = 128;

// A viewer may be much farther out than any mark.
int64_t CellAt(double metres, double width) {
  return static_cast<int64_t>(std::clamp(std::floor(metres / width), -0x1p50, 0x1p50));
}

}  // namespace

void AreaIndex::Add(const PlacedArea& area, double reach) {
  double width = kLeastWidth;
  while (width < reach) width *= 4;
  const glm::dvec3& position = area.pose.position;
  grids_[width][{CellAt(position.x, width), CellAt(position.z, width)}].push_back({position, reach, &area});
}

void AreaIndex::ForEachNear(const glm::dvec3& point, double margin, Visit visit) const {
  for (const auto& [width, cells] : grids_) {
    const double most = width + margin;
    for (int64_t z = CellAt(point.z - most, width); z <= CellAt(point.z + most, width); ++z) {
      for (int64_t x = CellAt(point.x - most, width); x <= CellAt(point.x + most, width); ++x) {
        const auto cell = cells.find(std::pair(x, z));
        if (cell == cells.end()) continue;
        for (const Filed& filed : cell->second) {
          if (glm::distance(filed.position, point) <= filed.reach + margin) visit(*filed.area);
        }
      }
    }
  }
}

}  // namespace vicinity
