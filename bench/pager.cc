// pager: the teleports of `fill`, against OpenSceneGraph's DatabasePager with three threads. The peer reads
// .osgb files as OpenSceneGraph writes them by default, which is without compression. The same with its zlib
// option is printed too.

#include "bench/osg_streamer.h"
#include "bench/scenarios.h"
#include "bench/sdk_streamer.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

constexpr int kRounds = 3;

absl::Status Measure(Streamer& streamer, Place place, Samples& milliseconds) {
  VIC_ASSIGN_OR_RETURN(const TeleportCost cost, TimeFill(streamer, place));
  milliseconds.Add(cost.wall_ms);
  return Settle(streamer);
}

}  // namespace

absl::StatusOr<Report> RunPager(const BenchWorld& world) {
  Samples our_ms;
  Samples plain_ms;
  Samples zlib_ms;
  for (int round = 0; round < kRounds; ++round) {
    VIC_ASSIGN_OR_RETURN(const auto plain, StartOsgStreamer(world.root, OsgFiles::kPlain));
    VIC_ASSIGN_OR_RETURN(const auto zlib, StartOsgStreamer(world.root, OsgFiles::kZlib));
    VIC_ASSIGN_OR_RETURN(const auto ours, SdkStreamer::Start(world.world(), {}));
    for (Streamer* streamer : {static_cast<Streamer*>(ours.get()), plain.get(), zlib.get()}) {
      Samples not_counted;
      VIC_RETURN_IF_ERROR(Measure(*streamer, kHome, not_counted));
    }
    for (const Place place : kDestinations) {
      VIC_RETURN_IF_ERROR(ours->WithColdCache([&] { return Measure(*ours, place, our_ms); }));
      VIC_RETURN_IF_ERROR(Measure(*plain, place, plain_ms));
      VIC_RETURN_IF_ERROR(Measure(*zlib, place, zlib_ms));
      VIC_RETURN_IF_ERROR(CheckSamples(*ours, *plain, ViewOf(place)));
      VIC_RETURN_IF_ERROR(CheckSamples(*ours, *zlib, ViewOf(place)));
    }
  }
  Report report = CompareMedians(our_ms, plain_ms, "ms");
  report.peer_name = "OpenSceneGraph's DatabasePager";
  report.figures.insert(report.figures.end(),
                        {{"zlib", "the pager on compressed files", zlib_ms.Median(), "ms"},
                         {"zlib_ratio", "our ratio to that", our_ms.Median() / zlib_ms.Median()}});
  return report;
}

}  // namespace vicinity::bench
