#pragma once

#include "daemon/store/pack.h"
#include "daemon/survey/pace.h"
#include "daemon/world/world.h"

namespace vicinity {

// Gives the tables of a pack of the base, records first. They depend on what the base holds, and not on how
// it came to. Any thread.
absl::Status PackBase(World& world, survey::Pace& pace, const PackWriter::Sink& sink);

}  // namespace vicinity
