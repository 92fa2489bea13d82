#include "proto/convert_area.h"

#include "absl/strings/str_cat.h"
#include "proto/convert.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

template <typename... Words>
absl::Status Refuse(const Words&... words) {
  return absl::InvalidArgumentError(absl::StrCat(words...));
}

// The messages go on from the area's name.
absl::Status ValidateExtents(const Extent& open, const Extent& close) {
  if (open.box != close.box) return Refuse("open and close must both be a radius, or both a box.");
  for (int axis = 0; axis < 3; ++axis) {
    for (const double length : {open.half[axis], close.half[axis]}) {
      if (!(length > 0 && length <= kMaxObjectExtent))
        return Refuse("open and close must be above 0 and at most ", kMaxObjectExtent, ", not ", length, ".");
    }
    if (close.half[axis] < open.half[axis])
      return Refuse("close (", close.half[axis], ") is smaller than open (", open.half[axis], ").");
  }
  return absl::OkStatus();
}

absl::Status ValidateFields(const v1::Area& area) {
  if (!area.parent().empty())
    VIC_RETURN_IF_ERROR(ValidateObjectName(area.parent(), "the name of its parent"));
  if (!FromProto(area.pose()).valid())
    return Refuse("its position and orientation must be finite, and within ", kMaxCoordinate, " of zero.");
  VIC_RETURN_IF_ERROR(ValidateExtents(FromProto(area.open()), FromProto(area.close())));
  if (area.groups_size() > static_cast<int>(kMaxTags))
    return Refuse("it is in ", area.groups_size(), " groups, and the limit is ", kMaxTags, ".");
  for (const std::string& group : area.groups())
    VIC_RETURN_IF_ERROR(ValidateObjectName(group, "a group's name"));
  if (area.has_stand_in() && !(area.stand_in_distance() > 0 && area.stand_in_distance() <= kMaxObjectExtent))
    return Refuse("its stand-in's distance must be above 0 and at most ", kMaxObjectExtent, ".");
  if (area.ByteSizeLong() > kMaxObjectDataBytes)
    return Refuse("its text and custom properties have more than ", kMaxObjectDataBytes, " bytes.");
  return absl::OkStatus();
}

}  // namespace

Extent FromProto(const v1::Extent& extent) {
  return extent.has_half_extents() ? Extent{true, FromProto(extent.half_extents())}
                                   : Extent{false, glm::dvec3(extent.radius())};
}

absl::Status ValidateArea(const v1::Area& area) {
  VIC_RETURN_IF_ERROR(ValidateObjectName(area.name(), "An area's name"));
  absl::Status status = ValidateFields(area);
  return status.ok() ? status : Refuse("The ", AreaName(area.name()), " is refused: ", status.message());
}

}  // namespace vicinity
