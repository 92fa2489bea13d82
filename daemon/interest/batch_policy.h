#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "daemon/bake/lod_plan.h"
#include "daemon/interest/interest.h"

namespace vicinity {

// Chooses the batches of instances for all viewers of one client. It must outlive their interests. Loop
// thread only.
//
// A viewer claims the first tier's squares that are in range and over ground that it has. Under each batch
// whose bounds are too near for its LOD it claims the next tier's, and so on. Coarser batches stay resident
// under finer ones, so a swap always has room and the way back needs no load. None is required.
class BatchPolicy {
 public:
  // Of a claimed batch's instances, in the world; an empty box if it has none. No value if that is not known
  // now.
  using BoundsOf = std::function<std::optional<Box>(const ItemKey&)>;

  // `families` must outlive it.
  BatchPolicy(std::span<const Family> families, const std::optional<Grid>& grid, BoundsOf bounds_of)
      : families_(families), grid_(grid), bounds_of_(std::move(bounds_of)) {}

  Policy policy();

  // The batch's bounds have become known, or have changed.
  void BoundsChanged(const ItemKey& key);
  // The claimed batches whose squares overlap any of these, in no set order.
  std::vector<ItemKey> ClaimedOver(std::span<const MapRect> places) const;

  // The client holds this one from an earlier connection. Until EndResume(), every viewer takes it for its
  // own.
  void Resume(const ItemKey& key) { resumed_.insert(key); }
  void EndResume() { resumed_ = {}; }

 private:
  class Selection;

  const std::span<const Family> families_;
  const std::optional<Grid> grid_;
  const BoundsOf bounds_of_;
  absl::flat_hash_map<ItemKey, absl::InlinedVector<Selection*, 2>> claimants_;
  absl::flat_hash_set<ItemKey> resumed_;
};

}  // namespace vicinity
