// first_ground: the teleport of `fill`, to the middle of a region, with all levels. Our time runs from just
// before the move until a poll leaves the viewer ready, the level-0 region under it resident, and each of the
// view's 81 regions under a resident region of some level. The peer has one level, so its time is that of
// `fill`.
//
// The coarsest levels stay resident wherever a viewer goes, so after a teleport we wait only for the ground
// underfoot. The same is therefore also timed for a viewer's first move, when nothing at all is resident and
// the daemon has served nothing. Each teleport has a new daemon, as it would otherwise find level 1 in its
// cache.

#include "bench/in_process_streamer.h"
#include "bench/scenarios.h"
#include "bench/sdk_streamer.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

constexpr int kRounds = 3;

bool Covers(const SdkStreamer& ours, Place place) {
  for (int level = ours.levels() - 1; level >= 0; --level) {
    if (ours.Find(place, level)) return true;
  }
  return false;
}

// Settles afterwards.
absl::Status MeasureOurs(SdkStreamer& ours, Place place, Samples& ground_ms, Samples& settled_ms) {
  const std::vector<Place> view = ViewOf(place);
  const auto has_ground = [&] {
    return ours.ready() && ours.Find(place, 0) &&
           std::ranges::all_of(view, [&](Place region) { return Covers(ours, region); });
  };
  const Clock::time_point start = Clock::now();
  VIC_ASSIGN_OR_RETURN(const TeleportCost cost, TimeTeleport(ours, place, has_ground));
  VIC_RETURN_IF_ERROR(Settle(ours));
  settled_ms.Add(MillisecondsSince(start));
  ground_ms.Add(cost.wall_ms);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Report> RunFirstGround(const BenchWorld& world) {
  VIC_ASSIGN_OR_RETURN(const auto peer, InProcessStreamer::Start(world.root, {}));
  Samples ours_ms;
  Samples peer_ms;
  Samples settled_ms;
  Samples empty_ms;
  Samples empty_settled_ms;
  for (int round = 0; round < kRounds; ++round) {
    for (const Place place : kDestinations) {
      VIC_ASSIGN_OR_RETURN(const auto ours, SdkStreamer::Start(world.world(), {.levels = 0}));
      const auto check = [&](Place centre) -> absl::Status {
        for (int level = 0; level < ours->levels(); ++level) {
          VIC_RETURN_IF_ERROR(CheckSamples(*ours, *peer, ViewOf(centre), level));
        }
        return absl::OkStatus();
      };
      VIC_RETURN_IF_ERROR(MeasureOurs(*ours, kHome, empty_ms, empty_settled_ms));
      VIC_RETURN_IF_ERROR(Visit(*peer, kHome));
      VIC_RETURN_IF_ERROR(check(kHome));

      VIC_RETURN_IF_ERROR(
          ours->WithColdCache([&] { return MeasureOurs(*ours, place, ours_ms, settled_ms); }));
      VIC_ASSIGN_OR_RETURN(const TeleportCost cost, TimeFill(*peer, place));
      peer_ms.Add(cost.wall_ms);
      VIC_RETURN_IF_ERROR(check(place));
    }
  }
  Report report = CompareMedians(ours_ms, peer_ms, "ms");
  report.figures.insert(report.figures.end(),
                        {{"ours_settled", "ours, until every level is complete", settled_ms.Median(), "ms"},
                         {"ours_from_empty", "ours, from nothing resident", empty_ms.Median(), "ms"},
                         {"ours_from_empty_settled", "ours, from nothing until every level is complete",
                          empty_settled_ms.Median(), "ms"}});
  return report;
}

}  // namespace vicinity::bench
