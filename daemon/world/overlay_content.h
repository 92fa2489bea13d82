#pragma once

#include <optional>
#include <vector>

#include "daemon/instances/instance_edits.h"
#include "daemon/objects/overlay_objects.h"
#include "daemon/terrain/patch_index.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

// An overlay that arrives from outside, checked part by part. One thread.
class OverlayContent {
 public:
  absl::Status Add(const v1::OverlayPart& part);

  // As drafts.
  const std::vector<PatchIndex::Entry>& patches() const { return patches_; }
  const Rect& extent() const { return extent_; }
  const ObjectEdits& objects() const { return objects_; }
  const std::vector<v1::AreaEdit>& areas() const { return areas_; }
  const std::vector<InstanceEdit>& instances() const { return instances_; }
  // Not validated.
  const std::optional<Grid>& grid() const { return grid_; }

 private:
  std::vector<PatchIndex::Entry> patches_;
  Rect extent_;
  ObjectEdits objects_;
  std::vector<v1::AreaEdit> areas_;
  std::vector<InstanceEdit> instances_;
  std::optional<Grid> grid_;
};

}  // namespace vicinity
