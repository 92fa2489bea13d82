#pragma once

#include "daemon/objects/object_table.h"

namespace vicinity {

// What is stored for a request, through an overlay's table and the base under it. It adds the dependencies of
// the objects asked for by key, so that a chain takes one read and not one for each link.
Page ReadStoredPage(const ObjectTable& table, const PageRequest& request);

}  // namespace vicinity
