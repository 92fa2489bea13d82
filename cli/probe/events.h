#pragma once

#include "cli/json.h"
#include "vicinity/vicinity.hpp"

namespace vicinity::cli {

// `viewer` is the name of the viewer that the event is about, if it is about one.
Json EventJson(const Event& event, const std::string& viewer);

}  // namespace vicinity::cli
