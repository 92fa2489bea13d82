#include "sdk/src/conversation.h"

#include <mutex>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "proto/text.h"
#include "sdk/src/sizing.h"

namespace vicinity::sdk {
namespace {

// The most polls' worth of loads that wait in the inbox, where nothing can overtake them.
constexpr uint32_t kBacklogPolls = 4;
constexpr uint32_t kLightBacklogPolls = 2;

v1::Settings ToProto(const vic_settings& settings, const Layout* layout) {
  const uint64_t slot_bytes = std::max<uint64_t>(1, layout != nullptr ? layout->info.slot_bytes : 0);
  const uint64_t loads_per_poll = std::clamp<uint64_t>(
      settings.bytes_per_poll / slot_bytes, 1, std::min(settings.loads_per_poll, settings.events_per_poll));
  v1::Settings message;
  message.set_max_unpolled(kBacklogPolls * loads_per_poll);
  message.set_max_unpolled_light(kLightBacklogPolls * settings.events_per_poll);
  message.set_streaming(static_cast<v1::Streaming>(settings.streaming));
  message.set_concurrent_loads(settings.concurrent_loads);
  message.set_ram_bytes(settings.mode == VIC_MODE_RAM ? settings.ram_bytes : 0);
  return message;
}

ItemPool::Room RoomOf(ItemKind kind, const vic_settings& settings) {
  if (kind == ItemKind::kObject) return {settings.object_slots, ObjectArenaBytes(settings)};
  if (kind == ItemKind::kAsset) return {settings.asset_slots, settings.asset_bytes};
  if (kind == ItemKind::kBatch) return {settings.batch_slots, settings.batch_bytes};
  return {settings.object_slots == 0 ? 0 : settings.area_slots, 0};
}

// For a v1::Room or a v1::Pool.
template <typename Message>
void SetRegionRoom(Message& room, const SlotPool::Count& count, const Layout* layout) {
  room.set_kind(v1::KIND_REGION);
  room.set_slots(count.slots);
  room.set_bytes(layout != nullptr ? count.buffers * layout->item_bytes : 0);
}

template <typename Message>
Message& SetItemRoom(Message& message, ItemKind kind, const ItemPool::Room& room) {
  message.set_kind(static_cast<v1::Kind>(kind));
  message.set_slots(room.slots);
  message.set_bytes(room.bytes);
  return message;
}

}  // namespace

Conversation::Conversation(const Host& host, Mailbox& mailbox)
    : host_(host),
      mailbox_(mailbox),
      courier_(host, mailbox),
      pool_(host),
      items_(host, courier_),
      receiver_(host, courier_, pool_, items_),
      requests_(&host.memory),
      viewers_(requests_, &host.memory) {
  requests_.SetOverlay(host.overlay);
}

v1::StreamRequest Conversation::Hello() {
  v1::StreamRequest request;
  request.mutable_hello()->set_protocol_version(kProtocolVersion);
  request.mutable_hello()->set_name(host_.name);
  request.mutable_hello()->set_scratch(host_.scratch);
  if (host_.asset_tags)
    request.mutable_hello()->mutable_assets()->mutable_tags()->Add(host_.asset_tags->begin(),
                                                                   host_.asset_tags->end());
  request.mutable_hello()->set_overlay(sent_overlay_ = requests_.overlay.data());
  return request;
}

absl::Status Conversation::Deliver(const Receiver::Work& work) {
  const absl::Status status = receiver_.Deliver(work, [&](const v1::Op& op) {
    if (op.has_progress()) Progress(op.progress());
    return op.has_welcome() ? Welcome(op.welcome()) : absl::OkStatus();
  });
  courier_.Flush();
  // Cancelled and recalled loads free room that the daemon may be waiting for.
  if (unanswered_epoch_ || std::exchange(held_back_, false) || pool_.has_released() || ItemRoomDue())
    mailbox_.link_signal.Notify();
  return status;
}

absl::Status Conversation::Welcome(const v1::Welcome& welcome) {
  VIC_RETURN_IF_ERROR(CheckProtocolVersion(kProtocolVersion, welcome.protocol_version()));
  if (welcome.has_terrain()) VIC_RETURN_IF_ERROR(ValidateTerrain(welcome.terrain()));
  const auto grid = [&] { return receiver_.layout() != nullptr ? receiver_.layout()->grid : Grid{}; };
  const Grid old_grid = grid();
  receiver_.Restart(welcome.has_terrain() ? host_.Make<Layout>(welcome.terrain(), host_) : nullptr);
  // The game's table is sized for the grid too.
  if ((pool_.capacity() == 0 || grid() != old_grid) && announced_ != std::pair(0U, 0U)) announced_.reset();
  courier_.report().command = 0;
  may_trim_ = false;
  unanswered_epoch_ = welcome.epoch();
  daemon_on_demand_ = welcome.on_demand();
  last_cause_ = absl::OkStatus();
  if (!connected_) {
    courier_.Post(courier_.Draft(Notice::Type::kConnected));
    host_.Log(VIC_LOG_INFO, absl::StrCat("Connected to ", host_.world, host_.address, "."));
  }
  connected_ = true;
  return absl::OkStatus();
}

void Conversation::Progress(const v1::Progress& progress) {
  Report& report = courier_.report();
  const bool sized = progress.command() >= sizing_command_;
  if (sized && progress.unplaced() > 0) {
    const uint32_t old_advice = report.advice_serial;
    const std::string advice = Advice();
    courier_.SetAdvice(advice);
    if (report.unplaced == 0 || report.advice_serial != old_advice) host_.Log(VIC_LOG_WARNING, advice);
  }
  report.command = progress.command();
  report.idle = progress.idle();
  report.queued = progress.queued();
  if (sized) report.unplaced = progress.unplaced();
  // Until then, loads that the daemon began for the larger pool may still come.
  may_trim_ = may_trim_ || (sized && progress.queued() == 0);
  AnnouncePool();
}

std::string Conversation::Advice() {
  const ItemPool::Room& room = items_.capacity(ItemKind::kObject);
  std::vector<std::string> advice;
  if (items_.has_objects() && room.slots > 0) advice.push_back(ObjectBudgetAdvice(room.slots, room.bytes));
  if (items_.has_areas()) advice.push_back(AreaBudgetAdvice(requests_.settings));
  if (may_lack_regions_ || advice.empty()) advice.insert(advice.begin(), region_advice_);
  return absl::StrJoin(advice, " ");
}

std::vector<v1::StreamRequest> Conversation::NextRequests() {
  Notices returned(&host_.memory);

  {
    const std::lock_guard lock(mailbox_.lock);
    mailbox_.requests.PassTo(requests_);
    returned.splice(returned.end(), mailbox_.returned);
    polled_ += std::exchange(mailbox_.polled, 0);
    polled_light_ += std::exchange(mailbox_.polled_light, 0);
  }
  receiver_.Collect(returned);
  viewers_.TakeWishes();
  if (!connected_) {
    viewers_.StartOver();
    return {};
  }
  if (sent_overlay_ != requests_.overlay.data()) {
    // The daemon now ignores commands until its next Welcome is answered, and that answer has everything.
    std::vector<v1::StreamRequest> requests(1);
    requests[0].mutable_switch_overlay()->set_overlay(sent_overlay_ = requests_.overlay.data());
    unanswered_epoch_.reset();
    return requests;
  }

  // What waits here is coalesced, and what waits for a busy daemon is not. So at most two commands are
  // unanswered, and room and credit go along with the next.
  const uint64_t answered = courier_.report().command;
  held_back_ =
      !unanswered_epoch_ && answered < (requests_.command == sent_command_ ? sent_command_ : command_before_);
  if (held_back_) return {};

  CommandList commands;
  if (unanswered_epoch_) AddResume(commands);
  AddSettings(commands);
  AnnouncePool();
  AddReleased(commands);
  if (polled_ > 0) commands.Room().set_polled(std::exchange(polled_, 0));
  viewers_.Send(commands);
  for (const bool due = !commands.empty() || ItemRoomDue(); const ItemKind kind : kArenaKinds) {
    if (due && items_.pool(kind).has_released())
      SetItemRoom(*commands.Room().add_released(), kind, items_.pool(kind).TakeReleased());
  }
  // Until a good share of the credit is used, it is not worth a message of its own.
  if (polled_light_ > (commands.empty() ? requests_.settings.events_per_poll / 2 : 0))
    commands.Room().set_polled_light(std::exchange(polled_light_, 0));
  if (commands.empty() && requests_.command == sent_command_) return {};
  if (requests_.command != sent_command_) command_before_ = sent_command_;
  return commands.Finish(std::exchange(sent_command_, requests_.command), requests_.command);
}

void Conversation::AddResume(CommandList& commands) {
  const uint64_t epoch = *std::exchange(unanswered_epoch_, std::nullopt);
  receiver_.ForEachResident([&](const RegionData& region, std::string_view parts) {
    v1::Held& held = *commands.ResumeRoom(epoch, parts.size() + 64).add_held();
    held.set_shown(true);
    *held.mutable_item()->mutable_key() = vicinity::ToProto(region.id.key());
    held.mutable_item()->set_revision(region.revision);
    held.mutable_item()->set_bytes(region.layout->item_bytes);
    held.mutable_item()->set_parts(parts.data(), parts.size());
  });
  items_.AddResume(epoch, commands);
  v1::Resume& resume = commands.ResumeRoom(epoch);
  if (const Layout* layout = receiver_.layout())
    resume.mutable_layers()->Add(layout->chosen.begin(), layout->chosen.end());
  const auto resident = static_cast<uint32_t>(receiver_.resident());
  SetRegionRoom(*resume.add_retiring(), {pool_.used().slots - resident, pool_.used().buffers - resident},
                receiver_.layout());
  pool_.TakeReleased();

  sent_command_ = command_before_ = 0;
  viewers_.StartOver();
  requests_.settings_changed = true;
  requests_.sizing_changed = true;
}

void Conversation::AddSettings(CommandList& commands) {
  if (std::exchange(requests_.settings_changed, false)) {
    *commands.Room().mutable_settings() = ToProto(requests_.settings, receiver_.layout());
    for (const ItemKind kind : kArenaKinds) {
      ResizeItemPool(kind);
      SetItemRoom(*commands.Room().add_pools(), kind, items_.capacity(kind))
          .set_holders(host_.holders && (kind == ItemKind::kObject || kind == ItemKind::kArea));
    }
  }
  if (std::exchange(requests_.sizing_changed, false)) {
    ResizePool();
    SetRegionRoom(*commands.Room().add_pools(), {pool_.capacity(), pool_.buffer_capacity()},
                  receiver_.layout());
  }
}

void Conversation::AddReleased(CommandList& commands) {
  if (pool_.has_released())
    SetRegionRoom(*commands.Room().add_released(), pool_.TakeReleased(), receiver_.layout());

  if (const uint64_t dropped = receiver_.TakeDroppedBytes(); dropped > 0)
    commands.Room().set_dropped_bytes(dropped);
}

bool Conversation::ItemRoomDue() {
  return std::ranges::any_of(kArenaKinds, [&](ItemKind kind) {
    const ItemPool& pool = items_.pool(kind);
    const auto [slots, bytes] = pool.capacity();
    const bool plenty = 2 * pool.used().slots < slots && (bytes == 0 || 2 * pool.used().bytes < bytes);
    return pool.has_released() && (!plenty || courier_.report().queued > 0);
  });
}

void Conversation::ResizeItemPool(ItemKind kind) {
  const ItemPool::Room room = RoomOf(kind, requests_.settings);
  if (std::exchange(asked_for_[kind], room) == room) return;
  sizing_command_ = requests_.command;
  may_trim_ = false;
  if (const absl::Status status = items_.Resize(kind, room); !status.ok())
    courier_.PostError(status, {.kind = kind});
}

void Conversation::ResizePool() {
  sizing_command_ = requests_.command;
  may_trim_ = false;
  const Layout* layout = receiver_.layout();
  may_lack_regions_ = false;
  if (layout == nullptr) return;
  const std::pmr::vector<Reach> reaches = requests_.Reaches();
  const absl::StatusOr<uint32_t> slots =
      PoolSlots(*layout, requests_.settings, reaches, host_.max_pool_bytes);
  absl::Status error = slots.status();
  if (slots.ok() && !pool_.SetCapacity(*slots)) {
    error = absl::ResourceExhaustedError(absl::StrCat(
        "There is no memory for ", *slots, " region slots of ", FormatBytes(layout->info.slot_bytes),
        " each. Lower distance or slots, or choose fewer layers."));
  }
  if (!error.ok() && pool_.capacity() == 0) {
    for (uint32_t fewer = FallbackSlots(*layout, host_.max_pool_bytes); !pool_.SetCapacity(fewer);)
      fewer /= 2;
  }
  if (std::exchange(sizing_error_, error) != error && !error.ok()) courier_.PostError(error);
  region_advice_ = OverBudgetAdvice(*layout, requests_.settings, reaches, pool_.capacity());
  may_lack_regions_ = MayLackRegionSlots(*layout, requests_.settings, reaches, pool_.capacity());
}

void Conversation::AnnouncePool() {
  if (may_trim_) {
    pool_.Trim();
    items_.Trim();
  }
  const std::pair now(pool_.capacity(), pool_.slot_count());
  if (announced_ == now) return;
  Notices draft = courier_.Draft(Notice::Type::kPool);
  Notice& notice = draft.front();
  notice.table = host_.Make<RegionTable>(pool_.slot_count(), receiver_.layout(), &host_.memory);
  notice.capacity = pool_.capacity();
  notice.slot_count = pool_.slot_count();
  notice.pool_bytes =
      receiver_.layout() != nullptr ? pool_.buffer_capacity() * receiver_.layout()->info.slot_bytes : 0;
  courier_.Post(std::move(draft));
  courier_.Flush();
  announced_ = now;
}

void Conversation::Disconnect(const absl::Status& cause) {
  connected_ = false;
  unanswered_epoch_.reset();
  courier_.report().command = 0;
  receiver_.Disconnect();
  if (std::exchange(last_cause_, cause) != cause) courier_.PostDisconnected(cause);
  courier_.Flush();
}

}  // namespace vicinity::sdk
