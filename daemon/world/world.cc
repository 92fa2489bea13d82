#include "daemon/world/world.h"

#include "absl/strings/str_cat.h"
#include "common/world_folder.h"
#include "daemon/store/keys.h"
#include "proto/convert.h"
#include "proto/status_macros.h"

namespace vicinity {

namespace {

absl::StatusOr<os::File> Lock(const std::filesystem::path& directory, const std::filesystem::path& folder) {
  absl::StatusOr<os::File> lock = os::LockDirectory(directory);
  if (!absl::IsAlreadyExists(lock.status())) return lock;
  return absl::AlreadyExistsError(absl::StrCat("Another daemon is already running on ", folder.string(),
                                               ". Use that one, or end it with `vicinity -w DIR stop`."));
}

}  // namespace

absl::StatusOr<std::unique_ptr<World>> World::Open(const std::filesystem::path& folder) {
  VIC_RETURN_IF_ERROR(InspectFolder(folder).status());
  VIC_RETURN_IF_ERROR(CreateFolder(folder));
  // Only with the folder locked can the answer be relied on.
  VIC_ASSIGN_OR_RETURN(const os::File opening, Lock(folder, folder));
  VIC_ASSIGN_OR_RETURN(const FolderState state, InspectFolder(folder));
  const bool create = state == FolderState::kVacant;
  if (create) VIC_RETURN_IF_ERROR(BeginWorld(folder));
  VIC_ASSIGN_OR_RETURN(os::File lock, Lock(DatabasePath(folder), folder));
  // RocksDB deletes files that it does not know, so it must never see another world that takes this one's
  // path.
  VIC_ASSIGN_OR_RETURN(std::unique_ptr<Store> store, Store::Open(lock.path(), create));
  if (create) VIC_RETURN_IF_ERROR(FinishWorld(folder));

  std::unique_ptr<World> world(new World(std::move(lock), std::move(store)));
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> root,
                       world->store_->GetRecord(TerrainKey(kBaseOverlay)));
  if (root) {
    store::TerrainRecord record;
    if (!record.ParseFromString(*root) || !ValidateTerrain(record.terrain()).ok()) {
      return absl::DataLossError(absl::StrCat("The terrain record of ", folder.string(), " is damaged."));
    }
    world->terrain_ = std::make_shared<const StoredTerrain>(*world->store_, std::move(record));
  }
  return world;
}

std::shared_ptr<const StoredTerrain> World::terrain() const {
  const std::lock_guard lock(terrain_mutex_);
  return terrain_;
}

absl::Status World::CommitTerrain(const store::TerrainRecord& record) {
  VIC_RETURN_IF_ERROR(store_->Commit(TerrainKey(kBaseOverlay), record.SerializeAsString()));
  const std::lock_guard lock(terrain_mutex_);
  terrain_ = std::make_shared<const StoredTerrain>(*store_, record);
  return absl::OkStatus();
}

absl::Status World::DeleteOtherGenerations() {
  const auto current = terrain();
  const uint64_t generation = current != nullptr ? current->record().generation() : 0;
  if (generation > 0) {
    VIC_RETURN_IF_ERROR(
        store_->DeleteRecords(GenerationKey(kBaseOverlay, 0), GenerationKey(kBaseOverlay, generation)));
  }
  return store_->DeleteRecords(GenerationKey(kBaseOverlay, generation + 1),
                               GenerationKey(kBaseOverlay, UINT64_MAX));
}

}  // namespace vicinity
