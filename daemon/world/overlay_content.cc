#include "daemon/world/overlay_content.h"

#include "daemon/areas/area_records.h"
#include "daemon/terrain/edits.h"
#include "proto/convert.h"
#include "proto/convert_edit.h"
#include "proto/status_macros.h"

namespace vicinity {

absl::Status OverlayContent::Add(const v1::OverlayPart& part) {
  if (part.has_grid()) {
    grid_ = FromProto(part.grid());
    return absl::OkStatus();
  }
  if (part.has_extent()) {
    VIC_ASSIGN_OR_RETURN(const Rect extent, FromProto(part.extent()));
    extent_ = extent_.Union(extent);
    return absl::OkStatus();
  }
  if (part.has_object()) return AddObjectEdit(part.object(), objects_);
  if (part.has_area()) return FromProto(areas_.emplace_back(part.area())).status();
  if (part.has_instance()) {
    VIC_ASSIGN_OR_RETURN(InstanceEdit edit, FromProto(part.instance()));
    instances_.push_back(std::move(edit));
    return absl::OkStatus();
  }
  if (!part.has_patch()) {
    return absl::FailedPreconditionError(
        "The overlay has a kind of edit that this daemon does not know. Upgrade the daemon.");
  }
  VIC_ASSIGN_OR_RETURN(Patch patch, Patch::Parse(part.patch().SerializeAsString()));
  bool finite = true;
  if (patch.layer == LayerSpec{kHeightLayer, SampleType::kFloat32}) {
    patch.ForEachEdited(patch.tile(), [&](int64_t x, int64_t z) {
      float& height = patch.samples.Height(x, z);
      finite = finite && !std::isinf(height);
      if (std::isnan(height)) height = NAN;
    });
  }
  if (!finite) return absl::InvalidArgumentError("The overlay has an infinite height.");
  patches_.push_back(DraftOf(patch));
  return absl::OkStatus();
}

}  // namespace vicinity
