#pragma once

#include <map>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "daemon/store/payload_stage.h"
#include "daemon/world/world.h"
#include "vicinity/store/records.pb.h"

namespace vicinity {

// An import's error, from the pieces of its message.
template <typename... Words>
absl::Status RefuseImport(const Words&... words) {
  return absl::InvalidArgumentError(absl::StrCat(words...));
}

// The assets that an import brings. Their data waits on disk. Its owner holds the world's lock for imports,
// and for all but the first two calls the write mutex, as assets that have not come may be swept. One thread.
class AssetIntake {
 public:
  struct Added {
    uint64_t count = 0;
    uint64_t bytes = 0;
  };

  AssetIntake(World& world, bool dry_run) : world_(world), dry_run_(dry_run) {}

  absl::Status AddPart(std::string encoded);
  absl::Status AddAsset(v1::Asset asset);

  // One that has come, or that the world has. `user` is for the message.
  absl::StatusOr<v1::Asset> Need(const v1::ItemKey& key, const std::string& user) const;
  // Checks what they name, and adds the records that the world lacks.
  absl::StatusOr<Added> PutRecords(Batch& batch) const;
  // Before that batch is written.
  absl::Status StoreData() { return payloads_.Finish(); }

 private:
  struct Part {
    uint32_t stored_bytes = 0;
    size_t bytes = 0;
  };

  World& world_;
  const bool dry_run_;
  const std::shared_ptr<void> no_collection_ = world_.collector().Pause();
  PayloadStage payloads_{world_.store()};
  absl::flat_hash_map<ContentHash, Part> parts_;
  std::map<ItemKey, store::AssetRecord> assets_;
};

}  // namespace vicinity
