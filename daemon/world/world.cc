#include "daemon/world/world.h"

#include <chrono>

#include "absl/strings/str_cat.h"
#include "common/overlay_name.h"
#include "common/world_folder.h"
#include "daemon/areas/area_draft.h"
#include "daemon/areas/area_records.h"
#include "daemon/instances/population_record.h"
#include "daemon/instances/terrain_ground.h"
#include "daemon/store/keys.h"
#include "daemon/world/migration.h"
#include "daemon/world/mount.h"
#include "proto/convert.h"
#include "proto/convert_edit.h"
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

absl::StatusOr<std::unique_ptr<World>> World::Open(const std::filesystem::path& folder,
                                                   const std::filesystem::path& pack) {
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
  VIC_RETURN_IF_ERROR(Migrate(folder, *store, /*fresh=*/create));
  if (create) VIC_RETURN_IF_ERROR(FinishWorld(folder));
  VIC_RETURN_IF_ERROR(MountBase(*store, folder, pack));

  std::unique_ptr<World> world(new World(std::move(lock), std::move(store)));
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> root, world->store_->GetRecord(TerrainKey()));
  if (root) {
    store::TerrainRecord record;
    if (!record.ParseFromString(*root) || !ValidateTerrain(record.terrain()).ok()) {
      return absl::DataLossError(absl::StrCat("The terrain record of ", folder.string(), " is damaged."));
    }
    world->terrain_ = std::make_shared<const StoredTerrain>(*world->store_, std::move(record));
  }
  VIC_ASSIGN_OR_RETURN(world->catalog_, LoadCatalog(*world->store_->TakeSnapshot()));
  world->population_ = LoadPopulation(*world->store_);
  VIC_ASSIGN_OR_RETURN(world->base_instances_,
                       InstanceEdits::Load(*world->store_->TakeSnapshot(), kBaseOverlay));
  return world;
}

std::shared_ptr<const StoredTerrain> World::terrain() const {
  const std::lock_guard lock(mutex_);
  return terrain_;
}

std::shared_ptr<const Population> World::population() const {
  const std::lock_guard lock(mutex_);
  return population_;
}

absl::StatusOr<std::shared_ptr<const AreaView>> World::AreasOf(const std::string& overlay) {
  VIC_ASSIGN_OR_RETURN(const std::shared_ptr<Overlay> open, OpenOverlay(overlay));
  return open->view()->areas;
}

ObjectStore::AreaHooks World::AreaHooks() {
  return {
      [this](const std::string& overlay) { return AreasOf(overlay); },
      [this](const std::string& overlay, const std::set<std::string>& names, Batch batch) -> absl::Status {
        VIC_ASSIGN_OR_RETURN(std::shared_ptr<const AreaView> view, AreasOf(overlay));
        AreaDraft draft(*store_, overlay, std::move(view));
        for (const std::string& name : names) draft.Touch(name);
        Transaction transaction = {.batch = std::move(batch)};
        VIC_ASSIGN_OR_RETURN(transaction.areas, draft.Finish(transaction.batch));
        return Commit(std::move(transaction));
      }};
}

absl::StatusOr<std::shared_ptr<Overlay>> World::OpenOverlay(const std::string& name) {
  VIC_RETURN_IF_ERROR(ValidateOverlayName(name));
  const std::lock_guard lock(mutex_);
  if (const auto found = open_.find(name); found != open_.end()) {
    found->second.used = true;
    return found->second.overlay;
  }
  VIC_ASSIGN_OR_RETURN(const std::optional<store::OverlayRecord> record, ReadOverlay(name));
  const Rect extent = record ? FromProto(record->extent()).value_or(Rect{}) : Rect{};
  VIC_ASSIGN_OR_RETURN(Edits edits, Edits::Load(name, store_->TakeSnapshot(), extent));
  VIC_ASSIGN_OR_RETURN(AreaEdits marks, LoadAreaEdits(*edits.snapshot, name));
  auto instances = std::make_shared<const InstanceEdits>();
  if (name != kBaseOverlay) {
    VIC_ASSIGN_OR_RETURN(instances, InstanceEdits::Load(*edits.snapshot, name));
  }
  auto overlay = std::make_shared<Overlay>();
  Publish(*overlay, std::move(edits), std::make_shared<DerivedCache>(*store_, name),
          std::make_shared<const AreaView>(catalog_, std::move(marks)), std::move(instances));
  open_[name].overlay = overlay;
  return overlay;
}

absl::StatusOr<std::shared_ptr<const View>> World::ViewToRead(const std::string& name) {
  VIC_ASSIGN_OR_RETURN(const std::shared_ptr<Overlay> overlay,
                       OpenOverlay(name.empty() ? kBaseOverlay : name));
  if (name.empty() || name == kBaseOverlay || ClientsOf(name) > 0) return overlay->view();
  VIC_ASSIGN_OR_RETURN(const std::optional<store::OverlayRecord> record, ReadOverlay(name));
  if (record) return overlay->view();
  return absl::NotFoundError(absl::StrCat("There is no overlay \"", name,
                                          "\". `vicinity overlay list --all` shows those that there are."));
}

absl::Status World::CreateOverlay(const std::string& name) {
  VIC_RETURN_IF_ERROR(ValidateOverlayName(name));
  const std::lock_guard lock(mutex_);
  VIC_ASSIGN_OR_RETURN(const std::optional<store::OverlayRecord> known, ReadOverlay(name));
  if (known || name == kBaseOverlay) return absl::OkStatus();
  Batch batch;
  PutOverlayRecord(name, {}, batch);
  return store_->Write(batch, Store::Durability::kDurable);
}

absl::StatusOr<std::unique_lock<std::timed_mutex>> World::LockForImport() {
  VIC_RETURN_IF_ERROR(store_->CheckBaseWritable());
  // An import whose client has just died needs a moment to wind down.
  std::unique_lock lock(import_mutex_, std::chrono::seconds(2));
  if (lock) return lock;
  return absl::AbortedError("Another import into this world is under way. Try again when it has ended.");
}

std::shared_ptr<void> World::AddClient(const std::string& name) {
  const std::lock_guard lock(clients_mutex_);
  return {this, [this, entry = clients_.insert(name)](void*) {
            const std::lock_guard removing(clients_mutex_);
            clients_.erase(entry);
          }};
}

uint32_t World::ClientsOf(const std::string& name) const {
  const std::lock_guard lock(clients_mutex_);
  return clients_.count(name);
}

absl::Status World::SaveDerived() {
  std::vector<std::shared_ptr<const View>> views;
  {
    const std::lock_guard lock(mutex_);
    for (auto next = open_.begin(); next != open_.end();) {
      OpenEntry& entry = next->second;
      const View& view = *views.emplace_back(entry.overlay->view());
      const bool used = std::exchange(entry.used, entry.overlay.use_count() > 1);
      if (used || entry.used || view.cache->unsaved()) {
        ++next;
        continue;
      }
      view.cache->DetachAfter(absl::OkStatus).IgnoreError();
      next = open_.erase(next);
    }
  }
  absl::Status status;
  for (const auto& view : views) status.Update(view->cache->Save());
  return status;
}

absl::Status World::Commit(Transaction transaction) {
  if (transaction.base) transaction.batch.Put(TerrainKey(), transaction.base->SerializeAsString());
  const std::lock_guard lock(mutex_);
  VIC_RETURN_IF_ERROR(store_->Write(transaction.batch, Store::Durability::kDurable));
  if (transaction.base || (transaction.derived_deleted && terrain_ != nullptr))
    terrain_ = std::make_shared<const StoredTerrain>(
        *store_, transaction.base ? *transaction.base : terrain_->record());

  if (transaction.population != nullptr) population_ = transaction.population;
  if (transaction.instances && transaction.instances->overlay == kBaseOverlay)
    base_instances_ = transaction.instances->edits;
  if (transaction.areas == kBaseOverlay) {
    VIC_ASSIGN_OR_RETURN(catalog_, LoadCatalog(*store_->TakeSnapshot()));
  }
  if (transaction.areas == kBaseOverlay || transaction.population != nullptr) ++asset_changes_;

  std::vector<ViewChange> changes;
  for (const auto& [name, entry] : open_) {
    VIC_ASSIGN_OR_RETURN(std::optional<ViewChange> change, Republish(name, *entry.overlay, transaction));
    if (change) changes.push_back(*std::move(change));
  }
  if (listener_) listener_(std::move(changes));
  return absl::OkStatus();
}

absl::StatusOr<std::optional<ViewChange>> World::Republish(const std::string& name, Overlay& overlay,
                                                           const Transaction& transaction) {
  const std::shared_ptr<const View> old = overlay.view();
  const bool own = transaction.edits && transaction.edits->overlay == name;
  const bool replaced = own && transaction.derived_deleted;
  const bool new_ground = own || transaction.base;
  const bool new_areas = transaction.areas == name || replaced || old->areas->catalog() != catalog_;
  const bool new_instances = transaction.instances && (transaction.instances->overlay == name ||
                                                       transaction.instances->overlay == kBaseOverlay);
  // Any other gets a new view only so that its snapshots do not keep a deleted overlay on disk.
  if (!new_ground && !new_areas && !new_instances && transaction.population == nullptr &&
      !transaction.derived_deleted)
    return std::nullopt;

  Edits edits = own ? *transaction.edits : old->edits;
  edits.snapshot = store_->TakeSnapshot();
  std::shared_ptr<const AreaView> areas = old->areas;
  if (new_areas) {
    VIC_ASSIGN_OR_RETURN(AreaEdits marks, LoadAreaEdits(*edits.snapshot, name));
    areas = std::make_shared<const AreaView>(catalog_, std::move(marks));
  }
  std::shared_ptr<const InstanceEdits> instances =
      new_instances && transaction.instances->overlay != kBaseOverlay ? transaction.instances->edits
                                                                      : old->instances.own;
  if (replaced) {
    VIC_ASSIGN_OR_RETURN(instances, InstanceEdits::Load(*edits.snapshot, name));
  }
  ViewChange change = {Publish(overlay, std::move(edits),
                               replaced ? std::make_shared<DerivedCache>(*store_, name) : old->cache,
                               std::move(areas), std::move(instances))};

  const auto& terrain = change.view->terrain;
  const bool same_grid =
      terrain != nullptr && old->terrain != nullptr && old->terrain->grid() == terrain->grid();
  if (replaced || (new_ground && !(transaction.samples && same_grid)) ||
      population_->digest() != old->instances.population->digest() ||
      (old->areas->catalog() != catalog_ && !catalog_->SameRegionAttachments(*old->areas->catalog())))
    return change;
  change.regions.emplace();
  if (new_instances) change.places = transaction.instances->places;
  if (!new_ground || terrain == nullptr) return change;
  change.regions = RegionsOver(terrain->grid(), *transaction.samples);
  for (const Rect& samples : *transaction.samples)
    change.places.push_back(GroundOver(terrain->grid(), samples).Grown(population_->ground_reach()));
  return change;
}

void World::SetListener(Listener listener) {
  const std::lock_guard lock(mutex_);
  listener_ = std::move(listener);
}

std::shared_ptr<const View> World::Publish(Overlay& overlay, Edits edits, std::shared_ptr<DerivedCache> cache,
                                           std::shared_ptr<const AreaView> areas,
                                           std::shared_ptr<const InstanceEdits> instances) {
  auto view = std::make_shared<View>(View{++last_serial_,
                                          std::move(edits),
                                          std::move(cache),
                                          nullptr,
                                          std::move(areas),
                                          {population_, base_instances_, std::move(instances)}});
  if (terrain_ != nullptr)
    view->terrain = std::make_shared<const TerrainView>(terrain_, view->edits, view->cache, view->serial);
  const std::lock_guard lock(overlay.mutex_);
  return overlay.view_ = std::move(view);
}

}  // namespace vicinity
