#include "world.h"

#include <chrono>
#include <cstdio>
#include <utility>

#include "camera.h"

namespace game {
namespace {

using vicinity::Kind;

// The player, and the destination of a teleport.
constexpr uint32_t kViewerCount = 2;

std::unique_ptr<vicinity::Client> Connect(const Options& options) {
  const vicinity::cull::SceneOptions scene;
  std::string error;
  auto client = vicinity::Client::Connect(
      {.world = options.world,
       .name = "example game",
       .overlay = options.overlay,
       .viewer_count = kViewerCount,
       .viewer = {.distance = options.distance, .lod_scale = options.lod_scale},
       .settings = {.object_slots = scene.object_slots, .batch_slots = scene.batch_slots},
       .row_alignment = 4,
       .holders = false,
       .asset_tags = std::vector<std::string>{VIC_TAG_RENDER}},
      &error);
  if (client == nullptr) throw UsageError(error);
  return client;
}

}  // namespace

World::World(const Options& options, std::function<void(std::span<const vicinity::Event>)> listener)
    : listener_(std::move(listener)),
      client_(Connect(options)),
      viewer_(client_->AddViewer({.distance = options.distance, .lod_scale = options.lod_scale}, "player")) {
  if (!scene_) throw std::runtime_error(scene_.status().message);
  if (!viewer_) throw std::runtime_error(viewer_.status().message);
}

void World::Poll() {
  const std::span<const vicinity::Event> events = client_->Poll();
  event_count_ += events.size();
  Check(scene_.Apply(*client_, events));
  listener_(events);
  for (const vicinity::Event& event : events) {
    Track(event);
    if (event.type == VIC_EVENT_DISCONNECTED && event.result != VIC_ERROR_UNAVAILABLE &&
        client_->stats().connections == 0)
      throw std::runtime_error(event.message);
    // A daemon that is lost later needs nothing from the game: what is resident stays, and the SDK
    // reconnects.
    if (event.result != VIC_OK || event.type == VIC_EVENT_OVER_BUDGET) Report(event.message);
    if (event.type == VIC_EVENT_CONNECTED || event.type == VIC_EVENT_WITHIN_BUDGET) problem_.clear();
  }
}

void World::Track(const vicinity::Event& event) {
  if (!event.HasObject()) return;
  if (event.object().shown != 0 && event.object().node == nullptr && !event.IsUnload(Kind::kObject)) {
    bare_objects_.insert(event.slot());
  } else {
    bare_objects_.erase(event.slot());
  }
}

void World::Settle() {
  using Clock = std::chrono::steady_clock;
  client_->Sync();
  Clock::time_point progress = Clock::now();
  do {
    const uint64_t before = event_count_;
    client_->Wait(std::chrono::milliseconds(50));
    Poll();
    if (event_count_ != before && client_->stats().connected != 0) progress = Clock::now();
    if (Clock::now() - progress > std::chrono::minutes(2))
      throw std::runtime_error("The daemon has sent nothing for two minutes. " + problem_);
  } while (client_->stats().settled == 0 || client_->stats().pending_requests != 0);
}

void World::BeginTeleport(const glm::dvec3& destination) {
  scout_ = {};
  scout_ = client_->AddViewer(viewer_.settings(), "player");
  Check(scout_ ? scout_.MoveTo(ToSdk(destination)) : scout_.status());
}

bool World::FinishTeleport() {
  if (!scout_ || !scout_.ready()) return false;
  viewer_ = std::move(scout_);
  return true;
}

void World::SetDistance(uint32_t distance) {
  vicinity::ViewerSettings settings = viewer_.settings();
  settings.distance = distance;
  Check(viewer_.Set(settings));
}

void World::LimitRegionSlots(uint32_t limit) {
  vicinity::Settings settings = client_->settings();
  settings.max_region_slots = limit;
  Check(client_->Set(settings));
}

void World::Report(const std::string& problem) {
  if (problem != problem_) std::fprintf(stderr, "%s\n", problem.c_str());
  problem_ = problem;
}

void World::Check(const vicinity::Status& status) {
  if (!status.ok()) Report(status.message);
}

}  // namespace game
