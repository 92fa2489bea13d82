#pragma once

#include "daemon/server/stream_service.h"

namespace vicinity {

// Inspect.ListItems. Loop thread only.
v1::ListItemsResponse ListItems(const StreamService& streams, const v1::ListItemsRequest& request);

}  // namespace vicinity
