#pragma once

#include <memory>
#include <vector>

#include "daemon/instances/instance_edits.h"
#include "daemon/instances/population.h"

namespace vicinity {

// Instances that one call to a placer should give: enough to be worth it, and few enough to stay in cache.
inline constexpr double kTileInstances = 4096;

// The instances of one overlay at one moment, given the ground. Any thread.
struct InstanceView {
  // The edit that counts for this id. Null if there is none.
  const InstanceEdit* FindEdit(uint64_t id) const;
  // Those that count within `rect`, by id.
  std::vector<const InstanceEdit*> EditsIn(const MapRect& rect) const;

  // Appends what a rule gives in one of its tiles, less what is removed.
  void Place(const Population::Rule& rule, const MapRect& tile, Ground& ground,
             std::vector<Instance>& instances) const;
  // The instance that an edit puts, if it does and that is seen.
  std::optional<Instance> Put(const InstanceEdit& edit, Ground& ground) const;

  std::shared_ptr<const Population> population;
  std::shared_ptr<const InstanceEdits> base;
  std::shared_ptr<const InstanceEdits> own;  // Empty for the base itself.
};

}  // namespace vicinity
