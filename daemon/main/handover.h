#pragma once

#include <filesystem>
#include <memory>

#include "daemon/world/world.h"

namespace vicinity {

// World::Open(), among other daemons that may be starting, serving or stopping. One that is `on_demand` gets
// null if another serves the world on the same pack. It takes over from one that has another pack, if a
// client started that one and none uses it.
absl::StatusOr<std::unique_ptr<World>> TakeWorld(const std::filesystem::path& folder,
                                                 const std::filesystem::path& pack, bool on_demand);

}  // namespace vicinity
