#pragma once

#include <functional>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "daemon/interest/interest.h"
#include "daemon/space/object_space.h"
#include "proto/grid.h"

namespace vicinity {

// What the object interests of one client share. It must outlive them. Loop thread only.
struct ObjectScope {
  ObjectSpace& space;
  // The terrain, which limits a viewer's required radius.
  std::optional<Grid> grid;
  // What the client brought from an earlier connection. It counts as chosen before, for hysteresis.
  absl::flat_hash_set<ItemKey> resumed;
  // Some chunk cannot be read.
  std::function<void(const absl::Status&)> fail = [](const absl::Status&) {};
};

// Claims the objects that any of Viewer::rules chooses. An object is claimed once its bounds touch a rule's
// zone, and until they touch none of the larger zones that hysteresis gives.
//
// An object's move is tested against the zones whose edges are near it, and a zone's move against the objects
// near its edge. Nothing else is looked at.
Policy ObjectRulesPolicy(const ObjectScope& scope);

}  // namespace vicinity
