#include "daemon/server/session.h"

#include "common/text.h"
#include "daemon/server/commands.h"
#include "proto/convert.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

// Payload bytes in one message. Each message costs several thread wake-ups on both sides, so small ones leave
// the machine idle. Urgent items can overtake only between messages.
constexpr size_t kResponseBytes = 1 << 20;

}  // namespace

Session::Session(const Services& services, std::function<void()> on_work)
    : services_(services), on_work_(std::move(on_work)), writer_(services.metrics) {}

absl::Status Session::Receive(const v1::StreamRequest& request) {
  if (request.has_hello() == hello_.has_value())
    return absl::InvalidArgumentError("The first request, and no other, must be a Hello.");
  if (request.has_command()) return ReceiveCommand(request.command());
  if (!request.has_hello()) return absl::OkStatus();  // Something that a later version added.
  VIC_RETURN_IF_ERROR(CheckProtocolVersion(request.hello().protocol_version(), kProtocolVersion));
  hello_ = request.hello();
  TerrainReplaced();
  return absl::OkStatus();
}

void Session::TerrainReplaced() {
  if (!hello_) return;
  ++epoch_;
  welcome_due_ = true;
  terrain_ = services_.world.terrain();
  held_ = {};
  source_.reset();
  prefetch_.reset();
}

void Session::Welcome() {
  v1::Welcome welcome;
  welcome.set_protocol_version(kProtocolVersion);
  welcome.set_epoch(epoch_);
  welcome.set_on_demand(services_.on_demand);
  if (terrain_ != nullptr) *welcome.mutable_terrain() = terrain_->record().terrain();
  writer_.Welcome(welcome);
}

absl::Status Session::ReceiveCommand(const v1::Command& command) {
  if (source_ == nullptr && command.has_resume() && command.resume().epoch() == epoch_) {
    VIC_RETURN_IF_ERROR(ReceiveResume(command.resume()));
  }
  if (source_ == nullptr) return absl::OkStatus();
  services_.metrics.CountWasted(command.dropped_bytes());
  if (command.has_settings() && command.settings().ram_bytes() != ram_bytes_) {
    ram_bytes_ = command.settings().ram_bytes();
    prefetch_.reset();
    services_.on_clients_changed();
  }
  return ApplyCommand(command, terrain_.get(), source_->stream());
}

absl::Status Session::ReceiveResume(const v1::Resume& resume) {
  VIC_RETURN_IF_ERROR(ReadHeld(resume, held_));
  if (resume.more()) return absl::OkStatus();
  VIC_ASSIGN_OR_RETURN(std::vector<uint32_t> layers, ReadLayers(resume, terrain_.get()));
  VIC_ASSIGN_OR_RETURN(const Rooms retiring, ReadRooms(resume.retiring()));
  source_ = std::make_shared<WorldSource>(WorldView{terrain_, std::move(layers), hello_->unencoded()},
                                          services_.loop, services_.cache, on_work_);
  source_->stream().Resume(std::exchange(held_, {}), retiring);
  return absl::OkStatus();
}

std::vector<Payload> Session::NextResponse() {
  if (std::exchange(welcome_due_, false)) Welcome();
  if (writer_.empty() && source_ != nullptr) {
    source_->stream().Step(std::chrono::steady_clock::now(), kResponseBytes, writer_);
    Prefetch();
  }
  return writer_.Take();
}

void Session::Prefetch() {
  if (ram_bytes_ == 0 || terrain_ == nullptr || !source_->stream().progress().idle) return;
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

v1::ClientStatus Session::Status() const {
  v1::ClientStatus status;
  if (hello_) status.set_name(PlainText(hello_->name(), kMaxNameBytes));
  status.set_sent_bytes(writer_.sent_bytes());
  if (source_ == nullptr) return status;
  const ClientStream& stream = source_->stream();
  status.set_prefetching(prefetch_ != nullptr && (prefetch_->running || prefetch_->more));
  status.set_queued(stream.progress().queued);
  status.set_unplaced(stream.progress().unplaced);
  stream.viewers().ForEach([&](const Viewer& viewer) {
    v1::ViewerStatus& message = *status.add_viewers();
    message.set_name(viewer.name);
    *message.mutable_position() = ToProto(viewer.position);
    message.set_distance(viewer.reach.distance);
  });
  for (const ItemKind kind : kItemKinds) {
    if (stream.capacity()[kind].slots == 0) continue;
    v1::PoolStatus& pool = *status.add_pools();
    pool.set_kind(static_cast<v1::Kind>(kind));
    pool.set_slots(stream.capacity()[kind].slots);
    pool.set_resident_items(stream.resident()[kind].slots);
    pool.set_resident_bytes(stream.resident()[kind].bytes);
  }
  return status;
}

}  // namespace vicinity
