#pragma once

#include <filesystem>
#include <memory>
#include <mutex>

#include "common/os.h"
#include "daemon/store/store.h"
#include "daemon/world/terrain.h"

namespace vicinity {

// An open world: the lock on its database, its store, and what it holds now. Any thread.
class World {
 public:
  // Creates the world if the folder is vacant. AlreadyExists if another daemon has it open.
  static absl::StatusOr<std::unique_ptr<World>> Open(const std::filesystem::path& folder);

  Store& store() const { return *store_; }
  // Null if the world has none.
  std::shared_ptr<const StoredTerrain> terrain() const;

  // Whoever stages or commits a terrain holds this.
  std::timed_mutex& import_mutex() { return import_mutex_; }
  // Makes a staged terrain the world's, durably.
  absl::Status CommitTerrain(const store::TerrainRecord& record);
  // Deletes the region records of terrains that were replaced or never committed.
  absl::Status DeleteOtherGenerations();

 private:
  World(os::File lock, std::unique_ptr<Store> store) : lock_(std::move(lock)), store_(std::move(store)) {}

  const os::File lock_;
  const std::unique_ptr<Store> store_;
  std::timed_mutex import_mutex_;
  mutable std::mutex terrain_mutex_;
  std::shared_ptr<const StoredTerrain> terrain_;
};

}  // namespace vicinity
