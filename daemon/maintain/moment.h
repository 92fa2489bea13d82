#pragma once

#include <memory>
#include <mutex>

#include "common/overlay_name.h"
#include "daemon/world/world.h"
#include "proto/status_macros.h"

namespace vicinity {

// The world between two changes, for reading all of it. No payload is collected while it lives.
struct Moment {
  static absl::StatusOr<Moment> Of(World& world) {
    Moment moment = {.no_collection = world.collector().Pause()};
    const std::lock_guard between_changes(world.write_mutex());
    moment.moves = world.objects().StoreAllMoves();
    moment.snapshot = world.store().TakeSnapshot();
    VIC_ASSIGN_OR_RETURN(moment.base, world.ViewToRead(kBaseOverlay));
    return moment;
  }

  std::shared_ptr<void> no_collection;
  // Not OK if the snapshot lacks the latest moves of objects.
  absl::Status moves;
  std::shared_ptr<const Snapshot> snapshot;
  std::shared_ptr<const View> base;
};

}  // namespace vicinity
