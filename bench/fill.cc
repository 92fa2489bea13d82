// fill: a settled viewer teleports to ground that shares no region with anywhere it has been. The time runs
// from just before the move until a poll has made the last of the view's 81 regions resident, and so includes
// unloading the old view. There is one level, and no frame pacing: the game thread blocks between polls.
//
// The page cache is warm and all slots are touched. Each round has a new daemon, which first serves one view
// that is not timed; a run in which it has a cache hit fails. CPU time is that of every thread over the same
// span, the daemon's included. The LZ4 streamer decodes straight into its slots. The floor is three threads
// that copy 81 regions from memory to memory.

#include <atomic>
#include <cstring>
#include <thread>

#include "bench/in_process_streamer.h"
#include "bench/scenarios.h"
#include "bench/sdk_streamer.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

constexpr int kRounds = 3;

struct Side {
  Samples wall_ms;
  Samples cpu_ms;
};

absl::Status MeasureOurs(SdkStreamer& ours, Place place, Side& side, Samples& daemon_cpu_ms) {
  return ours.WithColdCache([&]() -> absl::Status {
    const double daemon_start = ours.DaemonCpuMilliseconds();
    VIC_ASSIGN_OR_RETURN(const TeleportCost cost, TimeFill(ours, place));
    const double daemon_ms = ours.DaemonCpuMilliseconds() - daemon_start;
    side.wall_ms.Add(cost.wall_ms);
    side.cpu_ms.Add(cost.cpu_ms + daemon_ms);
    daemon_cpu_ms.Add(daemon_ms);
    return Settle(ours);
  });
}

absl::Status MeasureInProcess(InProcessStreamer& streamer, Place place, Side& side) {
  VIC_ASSIGN_OR_RETURN(const TeleportCost cost, TimeFill(streamer, place));
  side.wall_ms.Add(cost.wall_ms);
  side.cpu_ms.Add(cost.cpu_ms);
  return absl::OkStatus();
}

double TimeCopy(const InProcessStreamer& source, std::span<const Place> view, std::span<const Buffer> slots) {
  std::vector<const std::byte*> regions;
  for (const Place place : view) regions.push_back(source.Find(place, 0)->front().first);
  std::atomic<size_t> next = 0;
  const auto copy = [&] {
    for (size_t i = next++; i < regions.size(); i = next++)
      std::memcpy(slots[i].get(), regions[i], kRegionBytes);
  };
  const Clock::time_point start = Clock::now();
  std::array<std::thread, InProcessStreamer::kLoaders> threads;
  for (std::thread& thread : threads) thread = std::thread(copy);
  for (std::thread& thread : threads) thread.join();
  return MillisecondsSince(start);
}

}  // namespace

absl::StatusOr<Report> RunFill(const BenchWorld& world) {
  VIC_ASSIGN_OR_RETURN(const auto copies, AllocateBuffers(kViewSide * kViewSide, kRegionBytes));
  Side our_side;
  Side peer_side;
  Side lz4_side;
  Samples daemon_cpu_ms;
  Samples copy_ms;
  for (int round = 0; round < kRounds; ++round) {
    VIC_ASSIGN_OR_RETURN(const auto ours, SdkStreamer::Start(world.world(), {}));
    VIC_ASSIGN_OR_RETURN(const auto peer, InProcessStreamer::Start(world.root, {}));
    VIC_ASSIGN_OR_RETURN(const auto lz4,
                         InProcessStreamer::Start(world.root, {.codec = Codec::kLz4, .direct = true}));
    VIC_RETURN_IF_ERROR(Visit(*ours, kHome));
    VIC_RETURN_IF_ERROR(Visit(*peer, kHome));
    VIC_RETURN_IF_ERROR(Visit(*lz4, kHome));
    for (const Place place : kDestinations) {
      VIC_RETURN_IF_ERROR(MeasureOurs(*ours, place, our_side, daemon_cpu_ms));
      VIC_RETURN_IF_ERROR(MeasureInProcess(*peer, place, peer_side));
      VIC_RETURN_IF_ERROR(MeasureInProcess(*lz4, place, lz4_side));
      const std::vector<Place> view = ViewOf(place);
      copy_ms.Add(TimeCopy(*peer, view, copies));
      VIC_RETURN_IF_ERROR(CheckSamples(*ours, *peer, view));
      VIC_RETURN_IF_ERROR(CheckSamples(*lz4, *peer, view));
    }
  }
  Report report = CompareMedians(our_side.wall_ms, peer_side.wall_ms, "ms");
  report.figures.insert(report.figures.end(),
                        {{"ours_cpu", "ours, CPU time of game and daemon", our_side.cpu_ms.Median(), "ms"},
                         {"daemon_cpu", "ours, CPU time of the daemon alone", daemon_cpu_ms.Median(), "ms"},
                         {"peer_cpu", "peer, CPU time", peer_side.cpu_ms.Median(), "ms"},
                         {"lz4", "in-process LZ4 streamer", lz4_side.wall_ms.Median(), "ms"},
                         {"lz4_cpu", "in-process LZ4 streamer, CPU time", lz4_side.cpu_ms.Median(), "ms"},
                         {"memcpy", "memcpy of the view, the floor", copy_ms.Median(), "ms"}});
  return report;
}

}  // namespace vicinity::bench
