#include "cli/flight.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "cli/output.h"
#include "cli/sdk_client.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kFramesPerSecond = 60;
constexpr double kClearance = 50;  // Metres above the ground.
constexpr double kMostRegionsPerSecond = 2;
constexpr auto kLoadingTime = std::chrono::seconds(30);

double MillisecondsSince(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

// Along the terrain's diagonal and back again, keeping clear of the corners.
class Path {
 public:
  explicit Path(const Terrain& terrain)
      : across_{0.8 * (terrain.max.x - terrain.min.x), 0, 0.8 * (terrain.max.z - terrain.min.z)},
        start_{terrain.min.x + across_.x / 8, 0, terrain.min.z + across_.z / 8} {}

  double length() const { return std::hypot(across_.x, across_.z); }

  Vec3 Position(double metres, double height) const {
    const double share = std::abs(std::remainder(metres / length(), 2));
    return {start_.x + share * across_.x, height, start_.z + share * across_.z};
  }

  Vec3 Velocity(double metres, double speed) const {
    const double scale = (std::remainder(metres / length(), 2) < 0 ? -speed : speed) / length();
    return {scale * across_.x, 0, scale * across_.z};
  }

 private:
  Vec3 across_;
  Vec3 start_;
};

// The SDK's default, or less on a terrain so small that all of it would be in view and nothing would stream.
uint32_t SuitableDistance(const Terrain& terrain) {
  const uint64_t regions = std::max(terrain.width, terrain.depth) / terrain.region_size;
  return static_cast<uint32_t>(std::clamp<uint64_t>(regions / 4, 1, ViewerSettings().distance));
}

double SuitableSpeed(const Terrain& terrain, double seconds) {
  const double region_metres = terrain.region_size * std::min(terrain.spacing_x, terrain.spacing_z);
  return std::min(Path(terrain).length() / seconds, kMostRegionsPerSecond * region_metres);
}

void Count(const Event& event, Traffic& traffic) {
  if (event.type == VIC_EVENT_LOAD) ++traffic.loads;
  if (event.type == VIC_EVENT_UPDATE) ++traffic.updates;
  if (event.type == VIC_EVENT_UNLOAD) ++traffic.unloads;
}

class Flight {
 public:
  Flight(Client& client, Viewer& viewer, const Terrain& terrain, FlightLog& log)
      : client_(client), viewer_(viewer), log_(log), path_(terrain) {}

  absl::Status Load() {
    const Vec3 position = path_.Position(0, 0);
    const auto start = Clock::now();
    VIC_RETURN_IF_ERROR(FromSdk(viewer_.MoveTo(position)));
    bool has_ground = false;
    while (!has_ground || !viewer_.ready()) {
      if (Clock::now() - start > kLoadingTime) {
        return absl::DeadlineExceededError(
            absl::StrFormat("The ground under the viewer did not arrive in %d s. See `vicinity status`.",
                            kLoadingTime.count()));
      }
      client_.Wait(std::chrono::milliseconds(10));
      VIC_RETURN_IF_ERROR(Poll());
      if (!has_ground) log_.first_ground_ms = MillisecondsSince(start);
      has_ground = FollowGround(position);
      if (const Stats stats = client_.stats();
          stats.settled != 0 && stats.over_budget != 0 && !viewer_.ready()) {
        return absl::ResourceExhaustedError("What the viewer requires at the start does not fit. " +
                                            over_budget_);
      }
    }
    log_.ready_ms = MillisecondsSince(start);
    return absl::OkStatus();
  }

  absl::Status Cross() {
    constexpr auto kFrame = std::chrono::nanoseconds(std::chrono::seconds(1)) / kFramesPerSecond;
    ProgressLine progress(ProgressLine::WhenPiped::kLinePerSecond);
    auto due = Clock::now();
    for (uint64_t frame = 1; frame <= log_.frames; ++frame) {
      // A late frame is not made up for with short ones, which would give the SDK less time than a game does.
      due = std::max(due + kFrame, Clock::now());
      std::this_thread::sleep_until(due);
      const double seconds = static_cast<double>(frame) / kFramesPerSecond;
      const double metres = seconds * log_.speed;
      const Vec3 position = path_.Position(metres, ground_ + kClearance);
      VIC_RETURN_IF_ERROR(FromSdk(viewer_.MoveTo(position, path_.Velocity(metres, log_.speed))));
      VIC_RETURN_IF_ERROR(Poll());
      if (!FollowGround(position)) ++log_.frames_without_ground;
      if (!viewer_.ready()) ++log_.frames_not_ready;
      if (progress.Due()) progress.Show(Describe(seconds, metres));
    }
    const auto middle = poll_us_.begin() + std::ssize(poll_us_) / 2;
    std::ranges::nth_element(poll_us_, middle);
    log_.median_poll_us = *middle;
    log_.worst_poll_us = std::ranges::max(poll_us_);
    return absl::OkStatus();
  }

 private:
  absl::Status Poll() {
    const auto start = Clock::now();
    const std::span<const Event> events = client_.Poll();
    poll_us_.push_back(1000 * MillisecondsSince(start));
    for (const Event& event : events) {
      if (event.type == VIC_EVENT_ERROR) return absl::FailedPreconditionError(event.message);
      if (event.type == VIC_EVENT_OVER_BUDGET && std::exchange(over_budget_, event.message).empty())
        Warn(over_budget_);
      if (event.item.kind == VIC_KIND_REGION) Count(event, log_.regions);
      if (event.item.kind == VIC_KIND_OBJECT) Count(event, log_.objects);
      if (event.item.kind == VIC_KIND_BATCH) Count(event, log_.batches);
    }
    return absl::OkStatus();
  }

  // False if nothing is resident there.
  bool FollowGround(const Vec3& position) {
    const Ground ground = client_.GroundAt(position.x, position.z);
    if (ground.found()) ground_ = ground.height;
    return ground.state != VIC_GROUND_NOT_LOADED;
  }

  std::string Describe(double seconds, double metres) const {
    const Stats stats = client_.stats();
    const char* state = stats.connected == 0 ? "  no daemon" : viewer_.ready() ? "" : "  not ready";
    return absl::StrFormat("%4.1f s %8s  ground %4.0f m  %3d resident  %3d loads %9s%s", seconds,
                           FormatMetres(std::round(metres)), ground_, stats.resident_regions,
                           log_.regions.loads, FormatBytes(stats.received_bytes), state);
  }

  Client& client_;
  Viewer& viewer_;
  FlightLog& log_;
  Path path_;
  double ground_ = 0;
  std::string over_budget_;  // The latest complaint.
  std::vector<double> poll_us_;
};

}  // namespace

absl::StatusOr<FlightLog> Fly(Client& client, const FlightPlan& plan, Viewer& viewer) {
  const std::optional<Terrain> terrain = client.terrain();
  if (!terrain) {
    return absl::FailedPreconditionError(
        "The world has no terrain to fly over. Add some with `vicinity import terrain` or `vicinity "
        "generate`, or visit its objects with `vicinity probe`.");
  }
  FlightLog log;
  log.frames = std::max<int64_t>(1, std::llround(plan.seconds * kFramesPerSecond));
  log.seconds = static_cast<double>(log.frames) / kFramesPerSecond;
  log.distance = plan.distance.value_or(SuitableDistance(*terrain));
  log.speed = plan.speed.value_or(SuitableSpeed(*terrain, log.seconds));
  viewer = client.AddViewer({.distance = log.distance}, "flight");
  VIC_RETURN_IF_ERROR(FromSdk(viewer.status()));
  // It takes the objects below it, however high it flies.
  VIC_RETURN_IF_ERROR(FromSdk(viewer.SetRule({.dimensions = 2})));

  Flight flight(client, viewer, *terrain, log);
  VIC_RETURN_IF_ERROR(flight.Load());
  VIC_RETURN_IF_ERROR(flight.Cross());
  log.stats = client.stats();
  log.decoded_bytes = (log.regions.loads + log.regions.updates) * terrain->slot_bytes;
  return log;
}

}  // namespace vicinity::cli
