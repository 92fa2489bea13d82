#pragma once

#include "cli/json.h"
#include "vicinity/vicinity.hpp"

namespace vicinity::cli {

// `viewer` is the name of the viewer that the event is about, if it is about one.
Json EventJson(const Event& event, const std::string& viewer);

// The fields that the load or update of a batch has besides. None for a stand-in.
Json BatchJson(const Batch& batch);

}  // namespace vicinity::cli
