#include "daemon/server/session.h"

#include "absl/strings/str_cat.h"
#include "common/overlay_name.h"
#include "daemon/server/commands.h"
#include "daemon/server/recorder.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity {
namespace {

// Payload bytes in one message. Each message costs several thread wake-ups on both sides, so small ones leave
// the machine idle. Urgent items can overtake only between messages.
constexpr size_t kResponseBytes = 1 << 20;

}  // namespace

Session::Session(const Services& services, std::function<void()> on_work)
    : services_(services),
      on_work_(std::move(on_work)),
      writer_(services.metrics),
      recorder_(std::make_shared<Recorder>()) {}

absl::Status Session::Receive(const v1::StreamRequest& request) {
  if (request.has_hello() == hello_.has_value())
    return absl::InvalidArgumentError("The first request, and no other, must be a Hello.");
  if (request.has_command()) return ReceiveCommand(request.command());
  if (request.has_switch_overlay()) return Open(request.switch_overlay().overlay());
  if (!request.has_hello()) return absl::OkStatus();  // Something that a later version added.
  VIC_RETURN_IF_ERROR(CheckProtocolVersion(request.hello().protocol_version(), kProtocolVersion));
  if (request.hello().assets().tags_size() > static_cast<int>(kMaxTags))
    return absl::InvalidArgumentError("A client may list at most 64 asset tags.");
  hello_ = request.hello();
  if (IsScratch(hello_->scratch())) scratch_client_ = services_.world.AddClient(hello_->scratch());
  return Open(hello_->overlay());
}

absl::Status Session::Open(const std::string& overlay) {
  const std::string name = overlay.empty() ? kBaseOverlay : overlay;
  VIC_RETURN_IF_ERROR(ValidateOverlayName(name));
  overlay_client_ =
      scratch_client_ == nullptr || name != hello_->scratch() ? services_.world.AddClient(name) : nullptr;
  overlay_.reset();
  Restart();
  opening_ = std::make_shared<bool>();
  const auto result = std::make_shared<absl::StatusOr<std::shared_ptr<Overlay>>>();
  const auto has_objects = std::make_shared<bool>();
  services_.loop.Offload(
      [&world = services_.world, name, result, has_objects] {
        // A game that only looks writes nothing. On a full disk it still streams, and its first edit reports
        // the cause.
        if (!IsScratch(name)) world.CreateOverlay(name).IgnoreError();
        *result = world.OpenOverlay(name);
        *has_objects = world.objects().Table(name).HasObjects();
      },
      [this, result, has_objects, weak = std::weak_ptr(opening_)] {
        if (weak.expired()) return;
        opening_.reset();
        failure_ = result->status();
        overlay_ = result->value_or(nullptr);
        has_objects_ = *has_objects;
        Restart();
        std::function<void()>{on_work_}();  // A copy, because it may end this session.
      });
  return absl::OkStatus();
}

void Session::Restart() {
  view_ = overlay_ != nullptr ? overlay_->view() : nullptr;
  welcome_due_ = view_ != nullptr;
  if (welcome_due_) ++epoch_;
  brought_ = {};
  told_of_objects_ = told_of_areas_ = more_due_ = false;
  source_.reset();
  prefetch_.reset();
}

bool Session::ViewChanged(const ViewChange& change) {
  if (view_ == nullptr || change.view->serial <= view_->serial ||
      change.view->edits.overlay != view_->edits.overlay) {
    return false;
  }
  if (!change.regions) {
    Restart();
    return true;
  }
  view_ = change.view;
  if (source_ != nullptr) source_->Update(change);
  return true;
}

void Session::Welcome() {
  v1::Welcome welcome;
  welcome.set_protocol_version(kProtocolVersion);
  welcome.set_epoch(epoch_);
  welcome.set_on_demand(services_.on_demand);
  if (view_->terrain != nullptr) *welcome.mutable_terrain() = view_->terrain->terrain();
  writer_.Welcome(welcome);
}

absl::Status Session::ReceiveCommand(const v1::Command& command) {
  if (view_ != nullptr && source_ == nullptr && command.has_resume() && command.resume().epoch() == epoch_) {
    VIC_RETURN_IF_ERROR(ReceiveResume(command.resume()));
  }
  if (source_ == nullptr) return absl::OkStatus();
  services_.metrics.CountWasted(command.dropped_bytes());
  if (command.has_settings() && command.settings().ram_bytes() != ram_bytes_) {
    ram_bytes_ = command.settings().ram_bytes();
    prefetch_.reset();
    services_.on_clients_changed();
  }
  more_due_ = command.more();
  writer_.SetCommand(command.number());
  VIC_RETURN_IF_ERROR(ApplyAreaCommand(command, source_->areas()));
  VIC_RETURN_IF_ERROR(ApplyCommand(command, view_->terrain.get(), source_->stream()));
  recorder_->Note(command);
  return absl::OkStatus();
}

absl::Status Session::ReceiveResume(const v1::Resume& resume) {
  VIC_RETURN_IF_ERROR(ReadHeld(resume, brought_));
  if (resume.more()) return absl::OkStatus();
  VIC_ASSIGN_OR_RETURN(std::vector<uint32_t> layers, ReadLayers(resume, view_->terrain.get()));
  VIC_ASSIGN_OR_RETURN(const Rooms retiring, ReadRooms(resume.retiring()));
  v1::RecordStart start;
  start.set_name(name());
  start.set_overlay(view_->edits.overlay);
  for (const uint32_t layer : layers) start.add_layers(view_->terrain->format().layers[layer].name);
  start.set_filters_assets(hello_->has_assets());
  *start.mutable_asset_tags() = hello_->assets().tags();
  recorder_->Start(std::move(start));
  source_ = std::make_shared<WorldSource>(
      std::make_shared<ClientView>(view_->terrain, std::move(layers), hello_->unencoded()), view_,
      ReadFilter(*hello_), services_, on_work_);
  const Brought brought = std::exchange(brought_, {});
  source_->Resume(brought.held, retiring);
  for (const auto& [key, viewers] : brought.holders) source_->stream().ResumeHolders(key, viewers);
  return absl::OkStatus();
}

std::vector<Payload> Session::NextResponse() {
  if (std::exchange(welcome_due_, false)) Welcome();
  if (writer_.empty() && source_ != nullptr && !more_due_) {
    has_objects_ |= source_->has_objects();
    if (has_objects_ && !std::exchange(told_of_objects_, true)) writer_.HasObjects();
    if ((source_->has_areas() || source_->has_models()) && !std::exchange(told_of_areas_, true))
      writer_.HasAreas();
    source_->Step(kResponseBytes, writer_);
    if (source_->stream().ledger().overflowed()) {
      failure_ = absl::InvalidArgumentError(
          absl::StrCat("A client's viewers may have at most ", kMaxLedgerClaims,
                       " items in range between them. Use fewer viewers, or shorter distances."));
      return {};
    }
    NoteWaits();
    Prefetch();
  }
  return writer_.Take();
}

void Session::Prefetch() {
  if (ram_bytes_ == 0 || view_->terrain == nullptr || !source_->stream().progress().idle) return;
  if (prefetch_ == nullptr) {
    std::optional<glm::dvec3> position;
    source_->stream().viewers().ForEach(
        [&](const Viewer& viewer) { position = position.value_or(viewer.position); });
    if (!position) return;
    prefetch_ =
        std::make_shared<PrefetchJob>(PrefetchJob{Prefetcher(source_->view(), *position, services_.cache)});
  }
  if (prefetch_->running || !prefetch_->more) return;
  prefetch_->running = true;
  // The worker keeps the job alive only while it works, so the job outliving it means that this session did
  // too.
  services_.loop.Offload([job = prefetch_]() mutable { std::exchange(job, nullptr)->Work(); },
                         [this, weak = std::weak_ptr(prefetch_)] {
                           if (weak.expired()) return;
                           prefetch_->running = false;
                           Prefetch();
                         });
}

bool Session::IsReady(const Viewer& viewer, const Box& bounds) const {
  return bounds.Contains(viewer.position, source_->areas().gate().RequiredRadiusOf(viewer.reach));
}

void Session::NoteWaits() {
  absl::flat_hash_map<ViewerId, Time> waits;
  source_->stream().viewers().ForEachWithBounds([&](ViewerId id, const Viewer& viewer, const Box& bounds) {
    if (IsReady(viewer, bounds)) return;
    const auto known = not_ready_since_.find(id);
    waits[id] = known != not_ready_since_.end() ? known->second : std::chrono::steady_clock::now();
  });
  not_ready_since_ = std::move(waits);
}

std::string Session::name() const { return hello_ ? PlainText(hello_->name(), kMaxNameBytes) : ""; }

v1::ClientStatus Session::Status() const {
  v1::ClientStatus status;
  status.set_name(name());
  if (view_ != nullptr) status.set_overlay(view_->edits.overlay);
  status.set_sent_bytes(writer_.sent_bytes());
  if (source_ == nullptr) return status;
  const ClientStream& stream = source_->stream();
  status.set_prefetching(prefetch_ != nullptr && (prefetch_->running || prefetch_->more));
  status.set_queued(stream.progress().queued);
  status.set_unplaced(stream.progress().unplaced);
  status.set_loading(stream.sender().loading());
  status.set_paused(stream.paused());
  if (std::vector<float> waits = writer_.latest_waits(); !waits.empty()) {
    std::ranges::sort(waits);
    status.set_median_latency_seconds(waits[waits.size() / 2]);
    status.set_worst_latency_seconds(waits.back());
  }
  for (const AreaStatus& area : source_->areas().Statuses(/*open_too=*/true))
    *status.add_areas() = ToProto(area);
  stream.viewers().ForEachWithBounds([&](ViewerId id, const Viewer& viewer, const Box& bounds) {
    v1::ViewerStatus& message = *status.add_viewers();
    message.set_name(viewer.name);
    *message.mutable_position() = ToProto(viewer.position);
    message.set_distance(viewer.reach.distance);
    *message.mutable_velocity() = ToProto(viewer.velocity);
    message.set_ready(IsReady(viewer, bounds));
    if (const auto since = not_ready_since_.find(id); since != not_ready_since_.end() && !message.ready())
      message.set_not_ready_seconds(
          std::chrono::duration<double>(std::chrono::steady_clock::now() - since->second).count());
  });
  for (const ItemKind kind : kItemKinds) {
    if (stream.capacity()[kind].slots == 0) continue;
    v1::PoolStatus& pool = *status.add_pools();
    pool.set_kind(static_cast<v1::Kind>(kind));
    pool.set_slots(stream.capacity()[kind].slots);
    pool.set_resident_items(stream.resident()[kind].slots);
    pool.set_resident_bytes(stream.resident()[kind].bytes);
    if (stream.capacity()[kind].bytes != UINT64_MAX) pool.set_capacity_bytes(stream.capacity()[kind].bytes);
  }
  return status;
}

}  // namespace vicinity
