#pragma once

#include <memory>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "daemon/interest/area_gate.h"

namespace vicinity {

// The areas that one viewer is inside, with hysteresis. A step tests only those with an edge nearby, which it
// lists anew every few metres. Loop thread only.
class AreaTrigger {
 public:
  using Flip = absl::FunctionRef<void(const ItemKey& area, bool inside)>;

  explicit AreaTrigger(Reaching what) : what_(what) {}

  // Calls `flip` for each area that the viewer has entered or left, and returns whether there was one.
  // `viewer` may be null, which leaves all.
  bool Update(const AreaGate& gate, const Viewer* viewer, Flip flip);

  const absl::flat_hash_set<ItemKey>& inside() const { return inside_; }
  // Has all that the viewer is inside, or within sight() of.
  const std::vector<const PlacedArea*>& near() const { return near_; }
  double sight() const { return sight_; }

 private:
  // From the edge at which an area is entered, and the one at which it is left. Negative inside.
  std::pair<double, double> GapsOf(const PlacedArea& area, const glm::dvec3& position) const;
  void List(const Viewer* viewer);

  const Reaching what_;
  std::shared_ptr<const AreaView> view_;  // Null until the lists are made.
  glm::dvec3 anchor_{0};
  bool everything_ = false;
  double sight_ = 0;
  std::vector<const PlacedArea*> near_;
  std::vector<const PlacedArea*> rim_;
  absl::flat_hash_set<ItemKey> inside_;
};

}  // namespace vicinity
