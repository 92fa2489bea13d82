#pragma once

#include "daemon/server/request_hooks.h"
#include "daemon/world/world.h"

namespace vicinity {

// Inspect.Explain. It blocks. Any thread but the loop's.
absl::StatusOr<v1::ExplainResponse> Explain(World& world, const RequestHooks& hooks,
                                            const v1::ExplainRequest& request);

}  // namespace vicinity
