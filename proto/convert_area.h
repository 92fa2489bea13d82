// As convert.h, for areas.
#pragma once

#include "absl/status/status.h"
#include "proto/area.h"
#include "vicinity/v1/area.pb.h"

namespace vicinity {

Extent FromProto(const v1::Extent& extent);

// InvalidArgument, naming the area and the field, unless it keeps the limits in area.proto.
absl::Status ValidateArea(const v1::Area& area);

}  // namespace vicinity
