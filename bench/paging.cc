// paging: 10 million objects, one somewhere in each 13 m square of 52 x 32.5 km. A new daemon with its
// default settings serves one viewer that flies 18 km over them at 200 m/s and 60 Hz, never over the same
// ground, with a rule of 256 m: a sensor on half of the six legs and chunks on the others. After each leg the
// client settles, and what it holds is compared with brute force. The figure is the most memory that the
// daemon's process ever had resident. There is no peer; the ratio is to the aim of 200 MB.

#include <cmath>
#include <set>
#include <thread>

#include "absl/strings/str_cat.h"
#include "bench/daemon_process.h"
#include "bench/object_client.h"
#include "bench/object_scene.h"
#include "bench/object_world.h"
#include "bench/scenarios.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

constexpr double kAimMegabytes = 200;
constexpr int kColumns = 4000;
constexpr int kRows = 2500;
constexpr double kSpacing = 13;
constexpr double kRadius = 256;
constexpr double kHysteresis = 0.25;
constexpr double kChunkMetres = 64;
constexpr int kLegs = 6;
constexpr int kFramesInLeg = 15 * 60;
constexpr auto kFrameTime = std::chrono::microseconds(1'000'000 / 60);
constexpr glm::dvec3 kStart = {10'000, 0, 10'000};
constexpr glm::dvec3 kVelocity = {160, 0, 120};

glm::dvec3 PositionOf(int object) {
  const int row = object / kColumns;
  return kSpacing * glm::dvec3(object % kColumns + Scatter(object, 0), 0, row + Scatter(object, 1));
}

absl::Status Check(const std::set<int>& held, const glm::dvec3& viewer, Policy policy) {
  const double outer = kRadius * (1 + kHysteresis);
  const double limit = policy == Policy::kSensor ? outer : (outer + kChunkMetres) * std::sqrt(2.0);
  for (const int object : held) {
    if (ObjectScene::Distance(viewer, PositionOf(object)) > limit)
      return absl::InternalError(absl::StrCat("The viewer still holds object ", object, "."));
  }
  const glm::ivec3 first = (viewer - kRadius) / kSpacing - 1.0;
  const glm::ivec3 last = (viewer + kRadius) / kSpacing + 1.0;
  for (int row = first.z; row <= last.z; ++row) {
    for (int object = row * kColumns + first.x; object <= row * kColumns + last.x; ++object) {
      if (ObjectScene::Distance(viewer, PositionOf(object)) <= kRadius && !held.contains(object))
        return absl::InternalError(absl::StrCat("The viewer lacks object ", object, "."));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Report> RunPaging(const Workspace& workspace) {
  VIC_ASSIGN_OR_RETURN(const CachedWorld world,
                       OpenObjectWorld(workspace, {"paging", kColumns * kRows, PositionOf}));
  VIC_ASSIGN_OR_RETURN(const uint64_t disk_bytes, ReadThrough(world.path));
  VIC_ASSIGN_OR_RETURN(const auto daemon, DaemonProcess::Start(world.path));
  const double at_start = PeakMegabytes(daemon->pid());
  VIC_ASSIGN_OR_RETURN(const auto client,
                       Connect({.address = daemon->address(), .settings = {.object_slots = 8192}}));
  Viewer viewer = client->AddViewer();
  VIC_RETURN_IF_ERROR(FromSdk(viewer.status()));

  std::set<int> held;
  const EventHandler handle = [&](const Event& event) {
    if (event.type == VIC_EVENT_SHOW) held.insert(NumberOf(event.object()));
    if (event.type == VIC_EVENT_HIDE) held.erase(NumberOf(event.object()));
  };
  glm::dvec3 at = kStart;
  double halfway = 0;
  int unready_frames = 0;
  Samples in_memory;
  VIC_RETURN_IF_ERROR(FromSdk(viewer.MoveTo({at.x, at.y, at.z})));
  for (int leg = 0; leg < kLegs; ++leg) {
    const Policy policy = leg % 2 == 0 ? Policy::kSensor : Policy::kChunk;
    VIC_RETURN_IF_ERROR(
        FromSdk(viewer.SetRule({.policy = policy, .radius = kRadius, .hysteresis = kHysteresis})));
    VIC_RETURN_IF_ERROR(SettleObjects(*client, handle));
    const Clock::time_point start = Clock::now();
    for (int frame = 1; frame <= kFramesInLeg; ++frame) {
      at += kVelocity / 60.0;
      VIC_RETURN_IF_ERROR(
          FromSdk(viewer.MoveTo({at.x, at.y, at.z}, {kVelocity.x, kVelocity.y, kVelocity.z})));
      VIC_RETURN_IF_ERROR(PollObjects(*client, handle));
      if (!viewer.ready()) ++unready_frames;
      std::this_thread::sleep_until(start + frame * kFrameTime);
    }
    VIC_RETURN_IF_ERROR(SettleObjects(*client, handle));
    VIC_RETURN_IF_ERROR(Check(held, at, policy));
    VIC_ASSIGN_OR_RETURN(const uint64_t objects, daemon->ObjectsInMemory());
    in_memory.Add(static_cast<double>(objects));
    if (leg + 1 == kLegs / 2) halfway = PeakMegabytes(daemon->pid());
  }
  return Report{
      "MB",
      PeakMegabytes(daemon->pid()),
      kAimMegabytes,
      {{"at_start", "before the viewer came", at_start, "MB"},
       {"halfway", "halfway", halfway, "MB"},
       {"in_memory", "most objects in the daemon's memory after a leg", in_memory.Max()},
       {"loads", "objects loaded on the way", static_cast<double>(client->stats().loads)},
       {"unready_frames", "frames in which the viewer was not ready", static_cast<double>(unready_frames)},
       {"disk", "the world on disk", static_cast<double>(disk_bytes) / 1e6, "MB"}},
      "the aim"};
}

}  // namespace vicinity::bench
