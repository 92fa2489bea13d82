#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "daemon/terrain/terrain_view.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

// Turns the changes of one edit into patches, in memory. Each change sees those before it. One thread. After
// any error, destroy it.
class TerrainDraft {
 public:
  explicit TerrainDraft(const TerrainView& view) : view_(view.Through(view.edits())) {}

  // As edit.proto describes.
  absl::Status Write(const v1::WriteSamples& write);
  absl::Status Add(const v1::AddRegion& add);
  absl::Status Remove(const v1::RemoveRegion& remove);

  // Fails if all the changes missed the terrain.
  absl::Status Finish() const { return written_.empty() ? outside_ : absl::OkStatus(); }

  // With all changes so far.
  const TerrainView& view() const { return *view_; }
  // The patches that are new or changed, as drafts, by their keys in the store.
  const std::map<std::string, PatchIndex::Entry>& patches() const { return patches_; }
  const std::vector<Rect>& written() const { return written_; }

 private:
  // Gives the new sample at (x, z), or null to leave it.
  using Source = absl::FunctionRef<const void*(int64_t x, int64_t z)>;

  absl::Status WriteTiles(size_t layer, const Rect& rect, Source source);
  // Cuts the extent down to the regions that still have ground outside the base.
  absl::Status ShrinkExtent();
  absl::StatusOr<Patch> ReadPatch(const LayerSpec& layer, int64_t tile_x, int64_t tile_z) const;
  absl::StatusOr<bool> Exists(const RegionId& id) const;

  std::shared_ptr<const TerrainView> view_;
  std::map<std::string, PatchIndex::Entry> patches_;
  std::vector<Rect> written_;
  absl::Status outside_;
};

// The index of a layer by its name. NotFound names those that there are.
absl::StatusOr<size_t> FindLayer(const RegionFormat& format, const std::string& name);

// Aborted unless the region has that revision.
absl::Status CheckRevision(const TerrainView& view, const v1::RegionRevision& expected);

}  // namespace vicinity
