#include "daemon/interest/area_trigger.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

namespace vicinity {
namespace {

// How far the viewer moves before the lists are made again, and how far they look.
constexpr double kDrift = 16;
constexpr double kMargin = 96;

}  // namespace

bool AreaTrigger::Update(const AreaGate& gate, const Viewer* viewer, Flip flip) {
  bool flipped = false;
  const auto set = [&](const ItemKey& key, bool inside) {
    if (inside ? !inside_.insert(key).second : inside_.erase(key) == 0) return;
    flip(key, inside);
    flipped = true;
  };
  const bool lists = viewer == nullptr || view_ != gate.view() || everything_ != viewer->everything ||
                     glm::distance(viewer->position, anchor_) > kDrift;
  if (lists) {
    view_ = viewer != nullptr ? gate.view() : nullptr;
    List(viewer);
    absl::flat_hash_set<ItemKey> gone = inside_;
    for (const PlacedArea* area : near_) gone.erase(area->mark->key);
    for (const ItemKey& key : gone) set(key, false);
  }
  if (viewer == nullptr) return flipped;
  sight_ = kMargin - glm::distance(viewer->position, anchor_);
  for (const PlacedArea* area : lists ? near_ : rim_) {
    const ItemKey& key = area->mark->key;
    const auto [entering, leaving] = GapsOf(*area, viewer->position);
    const bool before =
        inside_.contains(key) || gate.resumed.contains(what_ == Reaching::kExtents ? key : StandInKey(key));
    set(key, everything_ || (before ? leaving : entering) <= 0);
  }
  return flipped;
}

std::pair<double, double> AreaTrigger::GapsOf(const PlacedArea& area, const glm::dvec3& position) const {
  const AreaMark& mark = *area.mark;
  if (what_ == Reaching::kStandIn) {
    const double distance = glm::distance(area.pose.position, position);
    return {distance - mark.stand_in_distance, distance - mark.stand_in_distance * kStandInHysteresis};
  }
  const glm::dvec3 local = area.ToLocal(position);
  return {mark.open.Gap(local), mark.close.Gap(local)};
}

void AreaTrigger::List(const Viewer* viewer) {
  near_.clear();
  rim_.clear();
  if (viewer == nullptr) return;
  anchor_ = viewer->position;
  everything_ = viewer->everything;
  if (everything_) {
    for (const AreaMark& mark : view_->catalog()->marks()) {
      const PlacedArea* area = view_->Find(mark.key);
      if (area != nullptr && (what_ == Reaching::kExtents || mark.stand_in)) near_.push_back(area);
    }
    return;
  }
  view_->ForEachNear(what_, anchor_, kMargin, [&](const PlacedArea& area) {
    near_.push_back(&area);
    const auto [entering, leaving] = GapsOf(area, anchor_);
    if (std::min(std::abs(entering), std::abs(leaving)) <= kDrift + 1) rim_.push_back(&area);
  });
}

}  // namespace vicinity
