#pragma once

#include <string>

#include "daemon/server/session.h"

namespace vicinity {

struct Cause {
  const char* word = "";  // See docs/inspecting.md.
  std::string clause;     // Follows "because".
};

// Why a client that streams has no claim that leads to an item that exists. `object` has a body if it is one.
// Loop thread only.
Cause WhyUnclaimed(const Session& session, const ItemKey& key, const ObjectState& object);

}  // namespace vicinity
