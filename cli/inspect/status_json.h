#pragma once

#include "cli/json.h"
#include "vicinity/v1/inspect.pb.h"

namespace vicinity::cli {

Json StatusJson(const v1::GetStatusResponse& status);

}  // namespace vicinity::cli
