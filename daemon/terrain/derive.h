// Makes the regions that an overlay touches. Only the layers and strips that differ from what is at hand are
// encoded. Any thread.
#pragma once

#include <array>

#include "daemon/terrain/terrain_view.h"

namespace vicinity {

struct Derivation {
  const TerrainView& view;
  Store& store;
  RegionId id;
  RecordPtr original;  // The base's.
  RecordPtr previous;  // An earlier result, which fits the view's format.
};

// Level 0. There is a region while it has ground off its edges. One of the base's stays even without, unless
// the overlay has written all those heights.
absl::StatusOr<Derived> ComposeFinest(const Derivation& derivation);

// `children` are the view's.
absl::StatusOr<Derived> BakeCoarse(const Derivation& derivation, const std::array<RecordPtr, 4>& children);

}  // namespace vicinity
