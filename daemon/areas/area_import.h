#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "daemon/areas/area_merge.h"
#include "daemon/store/payload_stage.h"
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
  struct Part {
    uint32_t stored_bytes = 0;
    size_t bytes = 0;
  };

  AreaImport(World& world, std::unique_lock<std::timed_mutex> lock, const v1::ImportAreasStart& start)
      : world_(world), lock_(std::move(lock)), content_{.start = start} {}

  absl::Status AddPart(std::string encoded);
  absl::Status AddAsset(v1::Asset asset);
  absl::Status AddArea(v1::Area area);
  absl::Status AddObject(v1::Object object);
  // With the write mutex, as assets that have not come may be swept.
  absl::StatusOr<v1::Asset> Need(const v1::ItemKey& key, const std::string& user) const;
  absl::Status CheckAssets();

  World& world_;
  const std::unique_lock<std::timed_mutex> lock_;
  const std::shared_ptr<void> no_collection_ = world_.collector().Pause();
  PayloadStage payloads_{world_.store()};
  absl::flat_hash_map<ContentHash, Part> parts_;
  std::map<ItemKey, store::AssetRecord> assets_;
  std::vector<v1::Attachment> attachments_;
  absl::flat_hash_map<std::string, size_t> counts_;  // Of each area's objects.
  ImportedContent content_;
};

}  // namespace vicinity
