#pragma once

#include "vicinity/v1/inspect.pb.h"

namespace vicinity {

// Whether a client started the daemon and none uses it now, so that stopping it harms no one.
inline bool IsUnused(const v1::GetStatusResponse& status) {
  return status.on_demand() && status.clients().empty() && status.other_calls() == 0;
}

}  // namespace vicinity
