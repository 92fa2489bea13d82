// idle: in the world of `footprint`, a game with four viewers at rest moves each to where it is and polls, at
// 60 Hz. The figure is the share of one core that the daemon takes meanwhile, over 20 s. The
// ratio is to the aim of 0.5%.

#include <thread>

#include "bench/cached_world.h"
#include "bench/daemon_process.h"
#include "bench/object_client.h"
#include "proto/status_macros.h"

namespace vicinity::bench {

absl::StatusOr<Report> RunIdle(const Workspace& workspace) {
  VIC_ASSIGN_OR_RETURN(const CachedWorld world, OpenGeneratedWorld(workspace, "112x100"));
  VIC_ASSIGN_OR_RETURN(const auto daemon, DaemonProcess::Start(world.path));
  VIC_ASSIGN_OR_RETURN(const auto client, Connect({.address = daemon->address(), .viewer_count = 4}));
  std::array<Viewer, 4> viewers;
  for (Viewer& viewer : viewers) viewer = client->AddViewer();
  const auto frame = [&] {
    double along = 0;
    for (Viewer& viewer : viewers) {
      along += 2500;
      VIC_RETURN_IF_ERROR(FromSdk(viewer.MoveTo({along, 0, along})));
    }
    return PollObjects(*client, [](const Event&) {});
  };
  VIC_RETURN_IF_ERROR(PollUntilSettled(*client, frame));

  const Clock::time_point start = Clock::now();
  const double daemon_ms = CpuMilliseconds(daemon->pid());
  const double game_ms = CpuMilliseconds();
  for (int i = 1; i <= 20 * 60; ++i) {
    VIC_RETURN_IF_ERROR(frame());
    std::this_thread::sleep_until(start + i * std::chrono::microseconds(1'000'000 / 60));
  }
  const double percent = 100 / MillisecondsSince(start);
  if (!std::ranges::all_of(viewers, &Viewer::ready)) return absl::InternalError("A viewer is not ready.");
  return Report{
      "percent",
      (CpuMilliseconds(daemon->pid()) - daemon_ms) * percent,
      0.5,
      {{"game", "the game's process, with its frames", (CpuMilliseconds() - game_ms) * percent, "percent"}},
      "the aim"};
}

}  // namespace vicinity::bench
