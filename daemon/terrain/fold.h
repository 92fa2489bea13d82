// What it takes to make an overlay's view the base. Any thread.
#pragma once

#include <vector>

#include "daemon/terrain/terrain_view.h"

namespace vicinity {

// Those of the coarsest level.
std::vector<RegionId> TopRegions(const Grid& grid);

// Aborted, with the places named, if the view has conflicts: see CommitOverlayRequest in edit.proto.
absl::Status CheckConflicts(const TerrainView& view);

struct Fold {
  store::TerrainRecord record;
  // The level-0 regions that differ.
  std::vector<RegionId> changed;
};

// Bakes every level and stores its payloads, lazily, and adds the regions' records to `batch`. Hold the
// world's write mutex until that is written.
absl::StatusOr<Fold> FoldIntoBase(const TerrainView& view, Store& store, Batch& batch);

// Does that baking beforehand, so that the fold finds it in the view's cache.
absl::Status BakeAll(const TerrainView& view, const TerrainView::Cancelled& cancelled);

}  // namespace vicinity
