#include "sdk/src/conversation.h"

#include <mutex>

#include "absl/strings/str_cat.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "proto/text.h"
#include "sdk/src/sizing.h"

namespace vicinity::sdk {
namespace {

// Both keep a request well under gRPC's 4 MiB.
constexpr size_t kHeldBytesPerRequest = 1 << 20;
constexpr int kViewersPerRequest = 4096;

// The most polls' worth of loads that wait in the inbox, where nothing can overtake them.
constexpr uint32_t kBacklogPolls = 4;

v1::Viewer ToProto(const Seat& seat) {
  v1::Viewer viewer;
  viewer.set_id(seat.id);
  viewer.set_name(seat.name.data());
  *viewer.mutable_position() = vicinity::ToProto(seat.position);
  *viewer.mutable_velocity() = vicinity::ToProto(seat.velocity);
  viewer.set_distance(seat.reach.distance);
  viewer.set_shape(seat.reach.circle ? v1::SHAPE_CIRCLE : v1::SHAPE_SQUARE);
  viewer.set_hysteresis(seat.reach.hysteresis);
  viewer.set_levels(seat.reach.levels);
  viewer.set_required_radius(seat.reach.required_radius);
  viewer.set_lookahead_seconds(seat.reach.lookahead_seconds);
  return viewer;
}

v1::Settings ToProto(const vic_settings& settings, const Layout* layout) {
  const uint64_t slot_bytes = std::max<uint64_t>(1, layout != nullptr ? layout->info.slot_bytes : 0);
  const uint64_t loads_per_poll = std::clamp<uint64_t>(
      settings.bytes_per_poll / slot_bytes, 1, std::min(settings.loads_per_poll, settings.events_per_poll));
  v1::Settings message;
  message.set_max_unpolled(kBacklogPolls * loads_per_poll);
  message.set_streaming(static_cast<v1::Streaming>(settings.streaming));
  message.set_concurrent_loads(settings.concurrent_loads);
  message.set_ram_bytes(settings.mode == VIC_MODE_RAM ? settings.ram_bytes : 0);
  return message;
}

// For a v1::Room or a v1::Pool.
template <typename Message>
void SetRegionRoom(Message& room, const SlotPool::Count& count, const Layout* layout) {
  room.set_kind(v1::KIND_REGION);
  room.set_slots(count.slots);
  room.set_bytes(layout != nullptr ? count.buffers * layout->item_bytes : 0);
}

}  // namespace

Conversation::Conversation(const Host& host, Mailbox& mailbox)
    : host_(host),
      mailbox_(mailbox),
      courier_(host, mailbox),
      pool_(host),
      receiver_(host, courier_, pool_),
      requests_(&host.memory),
      sent_viewers_(&host.memory) {
  requests_.SetOverlay(host.overlay);
}

v1::StreamRequest Conversation::Hello() {
  v1::StreamRequest request;
  request.mutable_hello()->set_protocol_version(kProtocolVersion);
  request.mutable_hello()->set_name(host_.name);
  request.mutable_hello()->set_scratch(host_.scratch);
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
  if (unanswered_epoch_ || pool_.has_released()) mailbox_.link_signal.Notify();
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
  const uint32_t old_advice = report.advice_serial;
  if (sized) courier_.SetAdvice(advice_);
  if (sized && progress.unplaced() > 0 && (report.unplaced == 0 || report.advice_serial != old_advice))
    host_.Log(VIC_LOG_WARNING, advice_);
  report.command = progress.command();
  report.idle = progress.idle();
  report.queued = progress.queued();
  report.unplaced = progress.unplaced();
  // Until then, loads that the daemon began for the larger pool may still come.
  may_trim_ = may_trim_ || (sized && progress.queued() == 0);
  AnnouncePool();
}

std::vector<v1::StreamRequest> Conversation::NextRequests() {
  Notices returned(&host_.memory);
  uint32_t polled = 0;
  {
    const std::lock_guard lock(mailbox_.lock);
    mailbox_.requests.PassTo(requests_);
    returned.splice(returned.end(), mailbox_.returned);
    polled = std::exchange(mailbox_.polled, 0);
  }
  receiver_.Collect(returned);
  if (!connected_) return {};

  std::vector<v1::StreamRequest> requests(1);
  if (sent_overlay_ != requests_.overlay.data()) {
    // The daemon now ignores commands until its next Welcome is answered, and that answer has everything.
    requests[0].mutable_switch_overlay()->set_overlay(sent_overlay_ = requests_.overlay.data());
    unanswered_epoch_.reset();
    return requests;
  }
  if (unanswered_epoch_) AddResume(requests);
  v1::Command& command = *requests.back().mutable_command();
  if (std::exchange(requests_.settings_changed, false))
    *command.mutable_settings() = ToProto(requests_.settings, receiver_.layout());
  if (std::exchange(requests_.sizing_changed, false)) {
    ResizePool();
    SetRegionRoom(*command.add_pools(), {pool_.capacity(), pool_.buffer_capacity()}, receiver_.layout());
  }
  AnnouncePool();
  if (pool_.has_released()) SetRegionRoom(*command.add_released(), pool_.TakeReleased(), receiver_.layout());
  command.set_polled(polled);
  command.set_dropped_bytes(receiver_.TakeDroppedBytes());
  AddViewers(requests);
  if (requests.back().command().ByteSizeLong() == 0 && requests_.command == sent_command_) return {};

  for (v1::StreamRequest& request : requests) request.mutable_command()->set_number(sent_command_);
  sent_command_ = requests_.command;
  requests.back().mutable_command()->set_number(sent_command_);
  return requests;
}

void Conversation::AddResume(std::vector<v1::StreamRequest>& requests) {
  const uint64_t epoch = *std::exchange(unanswered_epoch_, std::nullopt);
  const auto resume = [&]() -> v1::Resume& { return *requests.back().mutable_command()->mutable_resume(); };
  resume().set_epoch(epoch);
  size_t bytes = 0;
  receiver_.ForEachResident([&](const RegionData& region, std::string_view parts) {
    bytes += parts.size() + 64;
    if (bytes > kHeldBytesPerRequest) {
      resume().set_more(true);
      requests.emplace_back();
      resume().set_epoch(epoch);
      bytes = 0;
    }
    v1::Held& held = *resume().add_held();
    held.set_shown(true);
    *held.mutable_item()->mutable_key() = vicinity::ToProto(region.id.key());
    held.mutable_item()->set_revision(region.revision);
    held.mutable_item()->set_bytes(region.layout->item_bytes);
    held.mutable_item()->set_parts(parts.data(), parts.size());
  });
  if (const Layout* layout = receiver_.layout())
    resume().mutable_layers()->Add(layout->chosen.begin(), layout->chosen.end());
  const auto resident = static_cast<uint32_t>(receiver_.resident());
  SetRegionRoom(*resume().add_retiring(), {pool_.used().slots - resident, pool_.used().buffers - resident},
                receiver_.layout());
  pool_.TakeReleased();

  sent_command_ = 0;
  sent_viewers_.clear();
  requests_.settings_changed = true;
  requests_.sizing_changed = true;
  for (uint32_t seat = 0; seat < requests_.seats.size(); ++seat) requests_.MarkChanged(seat);
}

void Conversation::AddViewers(std::vector<v1::StreamRequest>& requests) {
  sent_viewers_.resize(requests_.seats.size());
  const size_t first = requests.size() - 1;
  for (const uint32_t index : requests_.changed_seats) {
    Seat& seat = requests_.seats[index];
    seat.changed = false;
    if (requests.back().command().viewers_size() == kViewersPerRequest) requests.emplace_back();
    v1::Command& command = *requests.back().mutable_command();
    const uint64_t sent = std::exchange(sent_viewers_[index], seat.id);
    if (sent != 0 && sent != seat.id) command.add_removed_viewers(sent);
    if (seat.id != 0) *command.add_viewers() = ToProto(seat);
  }
  requests_.changed_seats.clear();
  // The daemon must not act on some of the viewers before it has heard of the rest.
  if (requests.size() - 1 > first) {
    *requests.back().mutable_command()->mutable_settings() = ToProto(requests_.settings, receiver_.layout());
    requests[first].mutable_command()->mutable_settings()->set_streaming(v1::STREAMING_PAUSED);
    requests[first].mutable_command()->mutable_settings()->set_ram_bytes(
        requests.back().command().settings().ram_bytes());
  }
}

void Conversation::ResizePool() {
  sizing_command_ = requests_.command;
  may_trim_ = false;
  const Layout* layout = receiver_.layout();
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
  advice_ = OverBudgetAdvice(*layout, requests_.settings, reaches, pool_.capacity());
}

void Conversation::AnnouncePool() {
  if (may_trim_) pool_.Trim();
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
