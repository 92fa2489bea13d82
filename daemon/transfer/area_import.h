#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "daemon/transfer/area_merge.h"
#include "daemon/transfer/asset_intake.h"
#include "daemon/world/world.h"
#include "vicinity/store/records.pb.h"

namespace vicinity {

// Edit.ImportAreas, without the transport. Nothing changes before Commit() succeeds. The data of assets waits
// on disk, and the rest in memory. One thread.
class AreaImport {
 public:
  static absl::StatusOr<std::unique_ptr<AreaImport>> Start(World& world, const v1::ImportAreasStart& start);

  // For all but the start and the commit.
  absl::Status Add(v1::ImportAreasRequest request);
  // Edits wait for it.
  absl::StatusOr<v1::ImportAreasResponse> Commit(const std::function<bool()>& cancelled);

 private:
  AreaImport(World& world, std::unique_lock<std::timed_mutex> lock, const v1::ImportAreasStart& start)
      : world_(world), lock_(std::move(lock)), assets_(world, start.dry_run()), content_{.start = start} {}

  absl::Status AddArea(v1::Area area);
  absl::Status AddObject(v1::Object object);
  // With the write mutex.
  absl::Status CheckAssets();

  World& world_;
  const std::unique_lock<std::timed_mutex> lock_;
  AssetIntake assets_;
  std::vector<v1::Attachment> attachments_;
  absl::flat_hash_map<std::string, size_t> counts_;  // Of each area's objects.
  ImportedContent content_;
};

}  // namespace vicinity
