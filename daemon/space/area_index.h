#pragma once

#include <map>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "proto/box.h"

namespace vicinity {

struct PlacedArea;

// Finds the areas whose reach comes near a point, at a cost that does not grow with their number. Each lies
// in a grid on the map whose cells are wider than its reach.
class AreaIndex {
 public:
  using Visit = absl::FunctionRef<void(const PlacedArea&)>;

  // `area` must outlive it.
  void Add(const PlacedArea& area, double reach);
  // Those whose marks are within their reach and `margin` of the point, in no set order.
  void ForEachNear(const glm::dvec3& point, double margin, Visit visit) const;

 private:
  struct Filed {
    glm::dvec3 position;
    double reach;
    const PlacedArea* area;
  };
  using Cells = absl::flat_hash_map<std::pair<int64_t, int64_t>, std::vector<Filed>>;

  std::map<double, Cells> grids_;  // By the width of a cell.
};

}  // namespace vicinity
