#pragma once

#include <memory>

#include "daemon/instances/population.h"
#include "daemon/store/store.h"

namespace vicinity {

// What the store has. If that cannot be read, an empty one that says why.
std::shared_ptr<const Population> LoadPopulation(const Store& store);

}  // namespace vicinity
