#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/os.h"
#include "daemon/instances/instance_view.h"
#include "daemon/objects/object_store.h"
#include "daemon/space/area_view.h"
#include "daemon/store/overlay_record.h"
#include "daemon/store/store.h"
#include "daemon/terrain/terrain_view.h"
#include "daemon/world/collector.h"

namespace vicinity {

// The world through one overlay, at one moment.
struct View {
  uint64_t serial = 0;  // A later view has a higher one.
  Edits edits;
  std::shared_ptr<DerivedCache> cache;
  std::shared_ptr<const TerrainView> terrain;  // Null if the world has none.
  std::shared_ptr<const AreaView> areas;
  InstanceView instances;
};

// An overlay that is in use. It need not be stored: then it has no edits, as "base" never does. Any thread.
class Overlay {
 public:
  std::shared_ptr<const View> view() const {
    const std::lock_guard lock(mutex_);
    return view_;
  }

 private:
  friend class World;

  mutable std::mutex mutex_;
  std::shared_ptr<const View> view_;
};

// An overlay has a new view.
struct ViewChange {
  std::shared_ptr<const View> view;
  // Those that may differ. Empty if anything may, the grid included.
  std::optional<std::vector<RegionId>> regions;
  // With those, where instances may differ.
  std::vector<MapRect> places;
};

// One atomic change: the writes, and what they come to.
struct Transaction {
  struct Instances {
    std::string overlay;
    std::shared_ptr<const InstanceEdits> edits;  // All that it has now.
    std::vector<MapRect> places;                 // Where those differ.
  };

  Batch batch;
  // The base's new root, which Commit() adds to the batch.
  std::optional<store::TerrainRecord> base;
  // An overlay's new content, which the batch must write. Its snapshot is ignored.
  std::optional<Edits> edits;
  // The batch deletes the overlay's derived records, so what is known of them is void.
  bool derived_deleted = false;
  // The samples that change, in the base if that does and else in the overlay. Empty if any may.
  std::optional<std::vector<Rect>> samples;
  // The batch changes the areas of this overlay, or of the base.
  std::optional<std::string> areas;
  // The batch writes these too.
  std::shared_ptr<const Population> population;
  std::optional<Instances> instances;
};

// An open world: the lock on its database, its store, and what it holds now. Any thread.
class World {
 public:
  using Listener = std::function<void(std::vector<ViewChange>)>;

  // Creates the world if the folder is vacant. AlreadyExists if another daemon has it open. With
  // `pack`, that is the base, now and at each later opening that names none.
  static absl::StatusOr<std::unique_ptr<World>> Open(const std::filesystem::path& folder,
                                                     const std::filesystem::path& pack = {});

  Store& store() const { return *store_; }
  Collector& collector() { return collector_; }
  ObjectStore& objects() { return objects_; }
  // Null if the world has none.
  std::shared_ptr<const StoredTerrain> terrain() const;

  absl::StatusOr<std::shared_ptr<const AreaView>> AreasOf(const std::string& overlay);
  std::shared_ptr<const Population> population() const;
  // Rises whenever the base's areas or population change, and with them the assets in use.
  uint64_t asset_changes() const { return asset_changes_; }

  // The result must not outlive the world. Writes nothing.
  absl::StatusOr<std::shared_ptr<Overlay>> OpenOverlay(const std::string& name);
  // For a call that only reads. An empty name is the base. NotFound unless the overlay is stored or has
  // clients.
  absl::StatusOr<std::shared_ptr<const View>> ViewToRead(const std::string& name);
  // Stores an overlay without edits, unless there is one of that name.
  absl::Status CreateOverlay(const std::string& name);
  // Empty if it is not stored.
  absl::StatusOr<std::optional<store::OverlayRecord>> ReadOverlay(const std::string& name) const {
    return ReadOverlayRecord(*store_, name);
  }
  // Counts a client of the overlay for as long as the result lives. Never waits for long.
  std::shared_ptr<void> AddClient(const std::string& name);
  uint32_t ClientsOf(const std::string& name) const;
  // Saves what was derived for each open overlay, and closes those that nobody has used since the last call.
  absl::Status SaveDerived();

  // Whoever changes anything holds this, from reading what is there until Commit() returns.
  std::mutex& write_mutex() { return write_mutex_; }
  // Whoever stages an import holds this, and takes it first. Aborted if another does, and
  // FailedPrecondition if the base is a pack.
  absl::StatusOr<std::unique_lock<std::timed_mutex>> LockForImport();
  // Writes durably, and tells the listener, which must not block.
  absl::Status Commit(Transaction transaction);
  void SetListener(Listener listener);

 private:
  struct OpenEntry {
    std::shared_ptr<Overlay> overlay;
    bool used = true;
  };

  World(os::File lock, std::unique_ptr<Store> store) : lock_(std::move(lock)), store_(std::move(store)) {}

  // Needs `mutex_`. Gives the overlay a view of the current base, and returns it.
  std::shared_ptr<const View> Publish(Overlay& overlay, Edits edits, std::shared_ptr<DerivedCache> cache,
                                      std::shared_ptr<const AreaView> areas,
                                      std::shared_ptr<const InstanceEdits> instances);
  // Needs `mutex_`. The same after a transaction. Empty if that does not concern the overlay.
  absl::StatusOr<std::optional<ViewChange>> Republish(const std::string& name, Overlay& overlay,
                                                      const Transaction& transaction);
  ObjectStore::AreaHooks AreaHooks();

  const os::File lock_;
  const std::unique_ptr<Store> store_;
  std::timed_mutex import_mutex_;
  std::mutex write_mutex_;
  Collector collector_{*store_, write_mutex_};
  ObjectStore objects_{*store_, write_mutex_, AreaHooks()};

  mutable std::mutex clients_mutex_;
  std::multiset<std::string> clients_;

  // Held only for the write itself, so that opening an overlay never waits for baking.
  mutable std::mutex mutex_;
  std::shared_ptr<const StoredTerrain> terrain_;
  std::shared_ptr<const AreaCatalog> catalog_;
  std::shared_ptr<const Population> population_;
  std::shared_ptr<const InstanceEdits> base_instances_;
  std::map<std::string, OpenEntry> open_;
  uint64_t last_serial_ = 0;
  std::atomic<uint64_t> asset_changes_ = 0;
  Listener listener_;
};

}  // namespace vicinity
