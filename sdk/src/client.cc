#include "sdk/src/client.h"

#include <mutex>

#include "absl/strings/str_cat.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "proto/text.h"
#include "sdk/src/intake.h"
#include "sdk/src/sizing.h"
#include "sdk/src/terrain_queries.h"

namespace vicinity::sdk {
namespace {

void SetItem(vic_event& event, const ItemKey& key) {
  event.item.kind = static_cast<vic_kind>(key.kind);
  event.id = {key.high, key.low};
  if (const RegionId id = RegionId::FromKey(key); key.kind == ItemKind::kRegion)
    event.region = {id.level, id.x, id.z};
}

}  // namespace

Client::Client(const vic_client_options& options, const vic_settings& settings, const Reach& default_reach)
    : host_(options),
      default_reach_(default_reach),
      mailbox_(&host_.memory),
      requests_(&host_.memory),
      viewers_(requests_, options.viewer_count, default_reach, &host_.memory),
      aging_(&host_.memory),
      events_(&host_.memory),
      larger_events_(&host_.memory),
      table_(host_.Make<RegionTable>(0, nullptr, &host_.memory)),
      areas_(&host_.memory) {
  for (const ItemKind kind : kArenaKinds) items_[kind] = host_.Make<ItemTable>(kind, 0, &host_.memory);
  Reserve(settings);
  requests_.SetOverlay(host_.overlay);
  requests_.settings = settings;
  requests_.settings_changed = true;
  PublishNow();
  link_.emplace(host_, mailbox_);
}

absl::Status Client::SetSettings(const vic_settings& settings) {
  const vic_settings& old = requests_.settings;
  const bool sizing = settings.region_slots != old.region_slots ||
                      settings.max_region_slots != old.max_region_slots ||
                      (settings.streaming == VIC_STREAMING_OFF) != (old.streaming == VIC_STREAMING_OFF);
  if (sizing && layout_ != nullptr)
    VIC_RETURN_IF_ERROR(PoolSlots(*layout_, settings, requests_.Reaches(), host_.max_pool_bytes).status());
  Reserve(settings);
  if ((settings.object_slots == 0) != (old.object_slots == 0)) viewers_.CheckAll();
  requests_.settings = settings;
  requests_.settings_changed = true;
  requests_.sizing_changed |= sizing;
  ++requests_.command;
  PublishNow();
  return absl::OkStatus();
}

void Client::Reserve(const vic_settings& settings) {
  // A cycle or an area is shown in one poll, whatever the budget.
  const size_t events = std::max<size_t>(
      settings.events_per_poll,
      LargestGroup(size_t{settings.area_slots} + settings.object_slots + settings.batch_slots));
  if (events > std::max(events_.capacity(), larger_events_.capacity())) {
    larger_events_.clear();
    larger_events_.reserve(events);
    // Written once, so that no poll meets a page fault.
    larger_events_.resize(settings.events_per_poll);
  }
  writer_.ReserveMoves(std::max(settings.object_slots, 4096U));
}

absl::StatusOr<vic_viewer> Client::AddViewer(const char* name, const Reach& reach) {
  const uint32_t seat = viewers_.ChooseSeat(reach);
  if (seat == kMaxViewers)
    return absl::ResourceExhaustedError(absl::StrCat("A client may have at most ", kMaxViewers, " viewers."));
  VIC_RETURN_IF_ERROR(CheckSeat(seat, reach));
  {
    const std::lock_guard lock(mailbox_.lock);
    mailbox_.requests.Reserve(seat + 1);
  }
  const vic_viewer viewer = viewers_.Add(
      seat, name != nullptr ? PlainText(name, kMaxNameBytes) : absl::StrCat("viewer ", seat), reach);
  PublishNow();
  return viewer;
}

absl::Status Client::SetReach(vic_viewer viewer, const Reach& reach) {
  VIC_RETURN_IF_ERROR(CheckSeat(viewer.index, reach));
  viewers_.SetReach(viewer, reach);
  PublishNow();
  return absl::OkStatus();
}

void Client::RemoveViewer(vic_viewer viewer) {
  viewers_.Remove(viewer);
  PublishNow();
}

void Client::SetRules(vic_viewer viewer, std::vector<ObjectRule> rules) {
  viewers_.SetRules(viewer, std::move(rules));
  PublishNow();
}

absl::Status Client::SetClaim(vic_viewer viewer, const ItemKey& key, bool claimed) {
  VIC_RETURN_IF_ERROR(viewers_.SetClaim(viewer, key, claimed));
  PublishNow();
  return absl::OkStatus();
}

absl::Status Client::Follow(vic_viewer viewer, const std::optional<ItemKey>& object) {
  VIC_RETURN_IF_ERROR(viewers_.Follow(viewer, object));
  PublishNow();
  return absl::OkStatus();
}

absl::Status Client::SetAreaMode(const ItemKey& area, AreaMode mode) {
  Wishes wish({{.key = area, .mode = mode}}, &host_.memory);
  VIC_ASSIGN_OR_RETURN(const bool changed, areas_.SetMode(area, mode));
  if (changed) viewers_.Send(std::move(wish), /*awaited=*/mode == AreaMode::kOpen);
  PublishNow();
  return absl::OkStatus();
}

absl::Status Client::SetAreaGroup(const std::string& group, bool on) {
  Wishes wish({{.release = !on, .group = group}}, &host_.memory);
  VIC_ASSIGN_OR_RETURN(const bool changed, areas_.SetGroup(group, on));
  if (changed) viewers_.Send(std::move(wish), /*awaited=*/false);
  PublishNow();
  return absl::OkStatus();
}

absl::Status Client::CheckSeat(uint32_t seat, const Reach& reach) const {
  if (layout_ == nullptr || (seat < requests_.seats.size() && requests_.seats[seat].reach == reach))
    return absl::OkStatus();
  std::pmr::vector<Reach> reaches = requests_.Reaches();
  reaches.resize(std::max<size_t>(reaches.size(), seat + 1));
  reaches[seat] = reach;
  return PoolSlots(*layout_, requests_.settings, reaches, host_.max_pool_bytes).status();
}

void Client::Wait(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (true) {
    std::unique_lock lock(mailbox_.lock);
    const bool wake = Publish();
    // The link sends no credit for less than this, unless it has a command to send it with.
    const bool credit_due =
        mailbox_.polled > 0 || mailbox_.polled_light > requests_.settings.events_per_poll / 2;
    const bool link_has_work = std::exchange(news_since_wait_, false) || wake || credit_due;
    const bool poll_has_work = !mailbox_.inbox.empty() || mailbox_.report != report_ || !drained_ ||
                               aging_room_ > 0 || viewers_.checks_due() || BudgetNews() || writer_.has_done();
    const auto now = std::chrono::steady_clock::now();
    const auto until = std::max(now, std::min(deadline, move_sync_.Due(writer_.moves_answered())));
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - now);
    const bool ends = poll_has_work || left.count() <= 0;
    mailbox_.game_waits = !ends;
    const bool rouse = ends && std::exchange(mailbox_.link_dozes, false);
    lock.unlock();
    // Whoever waits has no frame to protect, so the link need not wait for its tick.
    if (link_has_work || rouse) mailbox_.link_signal.Notify();
    if (ends) return;
    mailbox_.game_signal.WaitFor(left);
  }
}

void Client::Move(vic_viewer viewer, const glm::dvec3& position, const glm::dvec3& velocity) {
  if (!viewers_.Move(viewer, position, velocity)) return;
  urgent_ = urgent_ || !Ready(viewer);
  TryPublish();
}

void Client::SetZoom(vic_viewer viewer, double zoom) {
  viewers_.SetZoom(viewer, zoom);
  TryPublish();
}

void Client::Sync() {
  move_sync_.Hurry(writer_.moves_made());
  ++requests_.command;
  urgent_ = true;
  TryPublish();
}

void Client::TryPublish() {
  if (!mailbox_.lock.try_lock()) return;
  const bool wake = Publish();
  mailbox_.lock.unlock();
  if (wake) mailbox_.link_signal.Notify();
}

void Client::PublishNow() {
  {
    const std::lock_guard lock(mailbox_.lock);
    Publish();
  }
  mailbox_.link_signal.Notify();
}

bool Client::Publish() {
  bool news = std::exchange(published_command_, requests_.command) != requests_.command;
  if (news) requests_.PassTo(mailbox_.requests);
  while (!aging_.empty() && aging_.front().poll + host_.retire_polls < polls_) {
    const Notice& notice = aging_.front();
    if (notice.frees_room()) --aging_room_;
    news = news || notice.frees_room() || notice.table != nullptr || notice.item_table != nullptr;
    mailbox_.returned.splice(mailbox_.returned.end(), aging_, aging_.begin());
  }
  news_since_wait_ = news_since_wait_ || news;
  if (!news && mailbox_.polled == 0 && mailbox_.polled_light == 0) return false;
  const bool asleep = std::exchange(mailbox_.link_asleep, false);
  return std::exchange(urgent_, false) || asleep;
}

std::span<const vic_event> Client::Poll() {
  ++polls_;
  if (larger_events_.capacity() > events_.capacity()) events_.swap(larger_events_);
  events_.clear();
  if (mailbox_.lock.try_lock()) {
    Notices taken(&host_.memory);
    Notice* const begun = Intake(mailbox_, requests_.settings).Take(taken);
    TakeReport();
    const bool wake = Publish();
    mailbox_.lock.unlock();
    if (wake) mailbox_.link_signal.Notify();
    const uint64_t revision = table_->revision();
    for (Notice& notice : taken) Apply(notice);
    // It is still in the inbox, but no other thread touches a notice about objects there.
    if (begun != nullptr) ApplyChanges(*begun);
    if (table_->revision() != revision && GroundSuffices()) viewers_.CheckAll();
    aging_.splice(aging_.end(), taken);
  }
  MoveFollowers();
  ReportDone();
  ReportChanges();
  return events_;
}

void Client::TakeReport() {
  drained_ = mailbox_.inbox.empty();
  if (report_.advice_serial != mailbox_.report.advice_serial) advice_ = mailbox_.advice;
  report_ = mailbox_.report;
}

void Client::Apply(Notice& notice) {
  notice.poll = polls_;
  if (notice.frees_room()) ++aging_room_;
  switch (notice.type) {
    case Notice::Type::kLoad:
    case Notice::Type::kUpdate: {
      const bool load = notice.type == Notice::Type::kLoad;
      last_generation_ = std::max(1U, last_generation_ + 1);
      load ? table_->Load(*notice.region, last_generation_) : table_->Update(*notice.region);
      ++(load ? stats_.loads : stats_.updates);
      vic_event& event = AddRegionEvent(load ? VIC_EVENT_LOAD : VIC_EVENT_UPDATE, *notice.region);
      event.layers = notice.layers;
      event.first_row = notice.rows.first;
      event.row_count = notice.rows.size();
      break;
    }
    case Notice::Type::kUnload:
      AddRegionEvent(VIC_EVENT_UNLOAD, *notice.retired);
      table_->Unload(*notice.retired);
      ++stats_.unloads;
      break;
    case Notice::Type::kBounds:
      viewers_.SetBounds(notice.viewer, notice.bounds, notice.command);
      break;
    case Notice::Type::kVoidBounds:
      viewers_.VoidBounds();
      break;
    case Notice::Type::kTerrain:
      layout_.swap(notice.layout);
      terrain_known_ = true;
      viewers_.CheckAll();
      AddEvent(VIC_EVENT_TERRAIN);
      break;
    case Notice::Type::kPool: {
      notice.table->Inherit(*table_);
      table_.swap(notice.table);
      stats_.region_slots = notice.capacity;
      stats_.pool_bytes = notice.pool_bytes;
      viewers_.CheckAll();
      vic_event& event = AddEvent(VIC_EVENT_POOL);
      event.item.kind = VIC_KIND_REGION;
      event.slot_count = notice.slot_count;
      break;
    }
    case Notice::Type::kItems:
      ApplyChanges(notice);
      break;
    case Notice::Type::kItemPool: {
      const ItemKind kind = notice.key.kind;
      if (kind == ItemKind::kObject) stats_.object_slots = notice.capacity;
      if (notice.item_table == nullptr) break;
      notice.item_table->Inherit(*items_[kind]);
      items_[kind].swap(notice.item_table);
      if (has_objects_ || kind != ItemKind::kObject) ReportPool(kind);
      break;
    }
    case Notice::Type::kPendingAreas:
      areas_.Swap(notice.pending_areas);
      break;
    case Notice::Type::kHasObjects:
      has_objects_ = true;
      viewers_.CheckAll();
      if (items_[ItemKind::kObject]->slot_count() > 0) ReportPool(ItemKind::kObject);
      break;
    case Notice::Type::kConnected:
      stats_.connected = 1;
      ++stats_.connections;
      writer_.CheckMoves();
      AddEvent(VIC_EVENT_CONNECTED);
      break;
    case Notice::Type::kDisconnected:
    case Notice::Type::kError: {
      const bool error = notice.type == Notice::Type::kError;
      if (!error) stats_.connected = 0;
      vic_event& event = AddEvent(error ? VIC_EVENT_ERROR : VIC_EVENT_DISCONNECTED);
      SetItem(event, notice.key);
      event.result = notice.result;
      event.message = notice.message.c_str();
      break;
    }
  }
}

void Client::ApplyChanges(Notice& notice) {
  constexpr size_t kAhead = 8;
  for (; notice.applied < notice.allowed; ++notice.applied) {
    if (notice.applied + kAhead < notice.allowed) {
      const ItemChange& later = notice.changes[notice.applied + kAhead];
      items_[later.kind]->Prefetch(later);
    }
    const ItemChange& change = notice.changes[notice.applied];
    vic_event& event = AddEvent(change.type);
    items_[change.kind]->Apply(change, event);
    if (change.holder != nullptr) event.viewer = HandleOf(change.holder->viewer);
    stats_.loads += change.type == VIC_EVENT_LOAD ? 1 : 0;
    stats_.updates += change.type == VIC_EVENT_UPDATE ? 1 : 0;
    stats_.unloads += change.type == VIC_EVENT_UNLOAD ? 1 : 0;
    stats_.moves += change.type == VIC_EVENT_MOVE ? 1 : 0;
  }
}

void Client::ReportPool(ItemKind kind) {
  vic_event& event = AddEvent(VIC_EVENT_POOL);
  event.item.kind = static_cast<vic_kind>(kind);
  event.slot_count = items_[kind]->slot_count();
}

void Client::MoveFollowers() {
  const ItemTable& objects = items(ItemKind::kObject);
  for (const Wish& follower : viewers_.following()) {
    const ItemTable::Slot* slot = objects.Get(objects.Find({follower.key.high, follower.key.low}));
    if (slot == nullptr) continue;
    const vic_viewer viewer = HandleOf(follower.viewer);
    const vic_vec3& position = slot->object.position;
    Move(viewer, {position.x, position.y, position.z}, viewers_.SeatOf(viewer).velocity);
  }
}

void Client::ReportDone() {
  const size_t budget = requests_.settings.events_per_poll;
  const Writer::Requests& done = writer_.TakeDone(budget - std::min(budget, events_.size()));
  for (const Writer::Request& request : done) {
    vic_event& event = AddEvent(VIC_EVENT_DONE);
    event.request = request.id;
    event.result = request.result;
    event.message = request.message.c_str();
    event.overlays = request.overlays.data();
    event.overlay_count = request.overlays.size();
    if (request.areas != nullptr) areas_.Swap(request.areas);
    if (request.switched_to) requests_.SetOverlay(*request.switched_to);
  }
  // The client is not settled until it has what they changed.
  if (!done.empty()) Sync();
  if (move_sync_.Update(writer_.moves_answered(), requests_.command)) {
    ++requests_.command;
    TryPublish();
  }
}

void Client::ReportChanges() {
  const auto has_room = [&] { return events_.size() < requests_.settings.events_per_poll; };
  while (has_room()) {
    const std::optional<vic_viewer> viewer = viewers_.NextToCheck();
    if (!viewer) break;
    const bool ready = Ready(*viewer);
    if (viewers_.Tell(*viewer, ready))
      AddEvent(ready ? VIC_EVENT_READY : VIC_EVENT_NOT_READY).viewer = *viewer;
  }
  if (!BudgetNews() || !has_room()) return;
  stats_.over_budget = report_.unplaced > 0 ? 1 : 0;
  told_advice_ = report_.advice_serial;
  AddEvent(stats_.over_budget != 0 ? VIC_EVENT_OVER_BUDGET : VIC_EVENT_WITHIN_BUDGET).message =
      stats_.over_budget != 0 ? advice_.data() : "";
}

bool Client::BudgetNews() const {
  return report_.unplaced > 0 ? stats_.over_budget == 0 || told_advice_ != report_.advice_serial
                              : stats_.over_budget != 0;
}

vic_event& Client::AddEvent(uint32_t type) {
  return events_.emplace_back(vic_event{.type = type, .message = "", .name = ""});
}

vic_event& Client::AddRegionEvent(uint32_t type, const RegionData& region) {
  vic_event& event = AddEvent(type);
  SetItem(event, region.id.key());
  event.item = table_->HandleOf(region);
  return event;
}

bool Client::Ready(vic_viewer viewer) const {
  // Without a pool the daemon streams no ground, and so finds none missing.
  const bool starved =
      layout_ != nullptr && stats_.region_slots == 0 && (host_.all_layers || !host_.layers.empty());
  const Seat& seat = viewers_.SeatOf(viewer);
  if (seat.id == 0 || starved) return false;
  const double radius =
      layout_ != nullptr ? RequiredRadius(layout_->grid, seat.reach) : seat.reach.required_radius;
  if (viewers_.BoundsOf(viewer).Contains(seat.position, radius)) return true;
  // Bounds are a round trip behind, and another viewer may have loaded the ground.
  return GroundSuffices() &&
         HasFinestGround(*table_, layout_->grid, {seat.position.x, seat.position.z}, radius);
}

vic_stats Client::stats() const {
  vic_stats stats = stats_;

  const bool all_told = drained_ && !viewers_.checks_due() && !BudgetNews() && writer_.pending() == 0 &&
                        move_sync_.Covers(writer_.moves_made(), requests_.command);
  stats.settled = all_told && report_.idle && report_.command == requests_.command ? 1 : 0;
  stats.viewers = viewers_.count();
  stats.pending_requests = writer_.pending();
  stats.resident_regions = table_->resident();
  stats.resident_objects = items(ItemKind::kObject).resident();
  stats.resident_areas = items(ItemKind::kArea).resident();
  stats.resident_batches = items(ItemKind::kBatch).resident();
  stats.resident_assets = items(ItemKind::kAsset).resident();
  stats.listed_areas = static_cast<uint32_t>(areas_.listed().size());
  stats.resident_bytes = items(ItemKind::kObject).resident_bytes() +
                         items(ItemKind::kAsset).resident_bytes() + items(ItemKind::kBatch).resident_bytes() +
                         (layout_ != nullptr ? table_->resident() * layout_->info.slot_bytes : 0);
  stats.queued = report_.queued;
  stats.unpolled = report_.unpolled;
  stats.unplaced = report_.unplaced;
  stats.dropped_loads = report_.dropped_loads;
  stats.received_bytes = report_.received_bytes;
  return stats;
}

}  // namespace vicinity::sdk
