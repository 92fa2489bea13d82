// cold_start: a game names the folder of a world that has no daemon. The time runs from before it connects
// until its viewer is ready and has level-0 ground underfoot, so it includes starting the daemon and opening
// the database. The page cache is warm. The world is that of `footprint`, and one of 4 x 4 regions is printed
// beside it. The ratio is to the aim of 300 ms.

#include "bench/cached_world.h"
#include "bench/daemon_process.h"
#include "bench/object_client.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

absl::Status Measure(const CachedWorld& world, double middle, Samples& milliseconds) {
  const Clock::time_point start = Clock::now();
  VIC_ASSIGN_OR_RETURN(auto client, Connect({.world = world.path}));
  {
    Viewer viewer = client->AddViewer();
    VIC_RETURN_IF_ERROR(FromSdk(viewer.MoveTo({middle, 0, middle})));
    while (!viewer.ready()) {
      client->Wait(std::chrono::seconds(1));
      VIC_RETURN_IF_ERROR(PollObjects(*client, [](const Event&) {}));
    }
    milliseconds.Add(MillisecondsSince(start));
    const Ground ground = client->GroundAt(middle, middle);
    if (!ground.found() || ground.level != 0) return absl::InternalError("A ready viewer has no ground.");
  }
  client.reset();
  return DaemonProcess::Stop(world.path);
}

}  // namespace

absl::StatusOr<Report> RunColdStart(const Workspace& workspace) {
  VIC_ASSIGN_OR_RETURN(const CachedWorld large, OpenGeneratedWorld(workspace, "112x100"));
  VIC_ASSIGN_OR_RETURN(const CachedWorld small, OpenGeneratedWorld(workspace, "4x4"));
  Samples large_ms;
  Samples small_ms;
  for (int run = 0; run < 15; ++run) {
    VIC_RETURN_IF_ERROR(Measure(large, 6400, large_ms));
    VIC_RETURN_IF_ERROR(Measure(small, 256, small_ms));
  }
  return Report{"ms",
                large_ms.Median(),
                300,
                {{"worst", "worst run", large_ms.Max(), "ms"},
                 {"small", "in the small world", small_ms.Median(), "ms"}},
                "the aim"};
}

}  // namespace vicinity::bench
