#pragma once

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "daemon/interest/zone.h"
#include "daemon/space/object_space.h"
#include "proto/prefetch.h"

namespace vicinity {

// The objects near the edges of a rule's two zones. Until the zones have drifted by more than its width, no
// others can cross them, so a small step needs no scan of the chunks. Loop thread only.
class Rim {
 public:
  static constexpr double kWidth = 8;

  // Lays it along these zones, and forgets its objects.
  void Anchor(const Zone& inner, const Zone& outer);
  // Finds its objects. From then on it must hear of all that happens within Bounds().
  void List(const ObjectSpace& space);
  // As in Watcher.
  void Moved(const ObjectNode& node, const Box& before, bool was_moving);
  void Changed(const Box& bounds) { listed_ = listed_ && !Has(bounds); }

  bool listed() const { return listed_; }
  Box Bounds() const { return outside_.Bounds(); }
  // Holds it.
  Ring Outline() const;
  double Drift(const Zone& inner, const Zone& outer) const {
    return std::max(inner_.Shift(inner), outer_.Shift(outer));
  }
  // If so, a move between the two crosses no edge.
  bool OnOneSide(const Box& one, const Box& other) const {
    return outside_.Touches(one) ? inside_.Touches(one) && inside_.Touches(other) : !outside_.Touches(other);
  }
  // Calls `visit(bounds, node)` for at least those that an edge can pass within this drift.
  template <typename Visit>
  void ForEach(double drift, Visit visit) const {
    for (const ObjectNode* node : moving_) Prefetch(&node->bounds);
    for (const Resting& object : resting_) {
      if (object.clearance > drift + kRounding) break;
      visit(object.bounds, object.node);
    }
    for (const ObjectNode* node : moving_) visit(node->bounds, node);
  }

 private:
  // In metres, at the largest coordinates.
  static constexpr double kRounding = 1e-3;

  struct Resting {
    double clearance;
    Box bounds;
    const ObjectNode* node;
  };

  bool Has(const Box& bounds) const { return outside_.Touches(bounds) && !inside_.Touches(bounds); }
  double Clearance(const Box& bounds) const {
    return std::min(inner_.Clearance(bounds), outer_.Clearance(bounds));
  }

  Zone outside_;
  Zone inside_;
  bool listed_ = false;
  absl::flat_hash_set<const ObjectNode*> moving_;  // Some may have come to rest since.
  std::vector<Resting> resting_;                   // By clearance.
  Zone inner_;
  Zone outer_;
};

}  // namespace vicinity
