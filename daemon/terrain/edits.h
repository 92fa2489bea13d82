#pragma once

#include <memory>
#include <string>
#include <vector>

#include "daemon/store/store.h"
#include "daemon/terrain/patch_index.h"
#include "daemon/terrain/region_record.h"

namespace vicinity {

// All that an overlay holds at one moment, whatever the base. Copies are cheap. Any thread.
struct Edits {
  // Reads the outline of every patch.
  static absl::StatusOr<Edits> Load(std::string overlay, std::shared_ptr<const Snapshot> snapshot,
                                    const Rect& extent);

  bool empty() const { return patches.count() == 0; }
  // Whether some lie outside a terrain of this grid and these layers, even with `extent`.
  bool SomeHidden(const RegionFormat& base) const;
  absl::StatusOr<std::string> ReadBytes(const PatchIndex::Entry& entry) const;
  absl::StatusOr<Patch> Read(const PatchIndex::Entry& entry) const;

  std::string overlay;
  // Has the patches that are no drafts. May be null if all are.
  std::shared_ptr<const Snapshot> snapshot;
  PatchIndex patches;
  // The samples of the regions that it has added. May be empty.
  Rect extent;
};

// An entry that carries its patch.
PatchIndex::Entry DraftOf(const Patch& patch);

}  // namespace vicinity
