// edit: two clients on one named overlay, both with all levels and layers at distance 4. One raises a round
// hill of 64 x 64 samples out of the heights that it holds. The time runs from just before it builds the edit
// until the other has polled the update of every level-0 region under the brush, and the samples are then
// compared. Both wait for events rather than for a frame. The edit is synced to disk on the way.
//
// The figure is for a stroke: 60 dabs a second along a line, while the daemon bakes the coarser levels.
// Single dabs on regions that have no edits yet, and the worst place, a corner of four regions, are given
// too, with the time until every level has followed, and the frames that a dab takes if both poll only once
// in each. There is no peer; the ratio is to the aim of 20 ms.

#include <deque>
#include <thread>

#include "bench/scenarios.h"
#include "bench/sdk_streamer.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

constexpr double kAimMilliseconds = 20;
constexpr int kRuns = 5;
constexpr int kDabsInStroke = 120;
constexpr auto kDabTime = std::chrono::microseconds(1'000'000 / 60);

struct Clients {
  SdkStreamer& editor;
  SdkStreamer& watcher;
};

absl::StatusOr<double> TimeDab(const Clients& clients, const Brush& brush) {
  VIC_RETURN_IF_ERROR(clients.editor.Poll().status());
  const std::vector<float> heights = clients.editor.Raised(brush);
  const Clock::time_point start = Clock::now();
  VIC_RETURN_IF_ERROR(clients.editor.Write(brush, heights));
  // Every sample is raised, so the corners tell whether each region has come.
  const auto seen = [&](int step) {
    for (int z = 0; z < Brush::kSide; z += step) {
      for (int x = 0; x < Brush::kSide; x += step) {
        if (clients.watcher.HeightAt(brush.x + x, brush.z + z) != heights[z * Brush::kSide + x]) return false;
      }
    }
    return true;
  };
  VIC_RETURN_IF_ERROR(PollUntil(clients.watcher, [&] { return seen(Brush::kSide - 1); }));
  const double milliseconds = MillisecondsSince(start);
  if (!seen(1)) return absl::InternalError("The second client has other samples than the first wrote.");
  return milliseconds;
}

absl::Status SettleBoth(const Clients& clients) {
  VIC_RETURN_IF_ERROR(Settle(clients.editor));
  clients.watcher.Sync();
  return Settle(clients.watcher);
}

absl::Status CountFrames(const Clients& clients, const Brush& first, Samples& frames) {
  struct Dab {
    Brush brush;
    float corner;  // No later dab covers it.
    int frame;
  };
  std::deque<Dab> unseen;
  for (int frame = 0; frame < kDabsInStroke || !unseen.empty(); ++frame) {
    if (frame > 10 * kDabsInStroke) return absl::InternalError("A dab never reached the second client.");
    const Clock::time_point start = Clock::now();
    VIC_RETURN_IF_ERROR(clients.editor.Poll().status());
    VIC_RETURN_IF_ERROR(clients.watcher.Poll().status());
    for (; !unseen.empty() &&
           clients.watcher.HeightAt(unseen[0].brush.x, unseen[0].brush.z) == unseen[0].corner;
         unseen.pop_front()) {
      frames.Add(frame - unseen[0].frame);
    }
    if (frame < kDabsInStroke) {
      const Brush brush = {first.x + 11 * frame, first.z + 7 * frame};
      const std::vector<float> heights = clients.editor.Raised(brush);
      VIC_RETURN_IF_ERROR(clients.editor.Write(brush, heights));
      unseen.push_back({brush, heights[0], frame});
    }
    std::this_thread::sleep_until(start + kDabTime);
  }
  return absl::OkStatus();
}

struct Times {
  Samples frames;
  Samples stroke_medians;
  Samples stroke;
  Samples single;
  Samples corner;
  Samples all_levels;
};

absl::Status Run(const Clients& clients, Place centre, Times& times) {
  VIC_RETURN_IF_ERROR(Visit(clients.editor, centre));
  VIC_RETURN_IF_ERROR(Visit(clients.watcher, centre));
  const int x = centre.x * kRegionSize;
  const int z = centre.z * kRegionSize;
  for (int dab = -3; dab <= 3; dab += 2) {
    const Clock::time_point start = Clock::now();
    VIC_ASSIGN_OR_RETURN(const double single,
                         TimeDab(clients, {x + dab * kRegionSize + 100, z - 4 * kRegionSize + 100}));
    times.single.Add(single);
    VIC_RETURN_IF_ERROR(SettleBoth(clients));
    times.all_levels.Add(MillisecondsSince(start));
    VIC_ASSIGN_OR_RETURN(const double corner,
                         TimeDab(clients, {x + dab * kRegionSize - 32, z - 2 * kRegionSize - 32}));
    times.corner.Add(corner);
    VIC_RETURN_IF_ERROR(SettleBoth(clients));
  }
  Samples stroke;
  for (int dab = 0; dab < kDabsInStroke; ++dab) {
    const Clock::time_point start = Clock::now();
    VIC_ASSIGN_OR_RETURN(const double milliseconds, TimeDab(clients, {x + 11 * dab, z + 7 * dab}));
    stroke.Add(milliseconds);
    std::this_thread::sleep_until(start + kDabTime);
  }
  times.stroke_medians.Add(stroke.Median());
  times.stroke.Add(stroke);
  VIC_RETURN_IF_ERROR(SettleBoth(clients));
  VIC_RETURN_IF_ERROR(CountFrames(clients, {x - 3 * kRegionSize, z + kRegionSize}, times.frames));
  return SettleBoth(clients);
}

}  // namespace

absl::StatusOr<Report> RunEdit(const BenchWorld& world) {
  VIC_ASSIGN_OR_RETURN(const auto copy, WorldCopy::Make(world));
  const SdkStreamer::Options options = {.levels = 0, .overlay = "bench"};
  VIC_ASSIGN_OR_RETURN(const auto editor, SdkStreamer::Start(copy->path(), options));
  VIC_ASSIGN_OR_RETURN(const auto watcher, editor->Join(options));
  Times times;
  for (int run = 0; run < kRuns; ++run)
    VIC_RETURN_IF_ERROR(Run({*editor, *watcher}, kDestinations[run], times));
  return Report{"ms",
                times.stroke_medians.Median(),
                kAimMilliseconds,
                {{"runs", "strokes", kRuns},
                 {"stroke_p99", "p99 of all dabs of all strokes", times.stroke.Percentile(99), "ms"},
                 {"stroke_worst", "worst of them", times.stroke.Max(), "ms"},
                 {"frames", "frames for a dab at one poll a frame, median", times.frames.Median()},
                 {"frames_p99", "the same, p99", times.frames.Percentile(99)},
                 {"single", "a single dab, median", times.single.Median(), "ms"},
                 {"corner", "a single dab on a corner of four regions, median", times.corner.Median(), "ms"},
                 {"all_levels", "a single dab, until every level has followed, median",
                  times.all_levels.Median(), "ms"}},
                "the aim"};
}

}  // namespace vicinity::bench
