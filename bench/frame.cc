// frame: a straight flight at 60 Hz for eight seconds, fast enough that some 300 regions arrive. A frame's
// time is wall-clock time on the game thread from just before the move until the poll's events are handled:
// for us that includes getting each loaded region from the SDK, and for the peer copying it into its slot.
// Neither uploads to a GPU. The thread sleeps for the rest of the frame, so its caches are as cold as the
// loading threads leave them. The figure is the p99 of the frames in which a region arrives: the median of
// that over five flights. The worst frame is the worst of all frames of all flights.
//
// Both sides take one load a frame, which suits the peer best, as its cost grows with each. We use one level
// and no lookahead, so that both load the same regions. An idle poll is a frame, paced and timed in the same
// way, of a settled viewer that is moved to where it is.
//
// Comparing samples between frames would disturb them, so each flight's last view is compared, and a flight
// that is not timed compares all the rest.
//
// One more flight of ours passes through 32 villages of seven areas and 1,024 objects each, in a forest
// with three LODs. All its frames count, and those in which batches swap are also given apart.
//
// A last flight of ours writes a 64 x 64 brush under the viewer in every frame. Its frames include building
// and submitting the edit, and taking the updates, but not working out the heights.

#include <thread>

#include "bench/area_world.h"
#include "bench/forest_world.h"
#include "bench/in_process_streamer.h"
#include "bench/scenarios.h"
#include "bench/sdk_streamer.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

constexpr int kFlights = 5;
constexpr int kFramesPerSecond = 60;
constexpr int kSeconds = 8;
constexpr int kFrames = kSeconds * kFramesPerSecond;
constexpr int kIdleFrames = 20;
constexpr int kLoadsPerFrame = 1;
constexpr auto kFrameTime = std::chrono::nanoseconds(std::chrono::seconds(1)) / kFramesPerSecond;

constexpr Place kStart = {4, 4};
constexpr Place kEnd = {23, 19};
constexpr Point kVelocity = {double{kEnd.x - kStart.x} * kRegionSize / kSeconds,
                             double{kEnd.z - kStart.z} * kRegionSize / kSeconds};

const SdkStreamer::Options kOurOptions = {
    .levels = 1, .loads_per_poll = kLoadsPerFrame, .lookahead_seconds = 0};
constexpr InProcessStreamer::Options kPeerOptions = {.loads_per_poll = kLoadsPerFrame};

// Times are in microseconds.
struct Side {
  Samples p99;       // One for each flight.
  Samples loads;     // The same.
  Samples arriving;  // One for each such frame.
  Samples other;
  Samples idle;

  double Worst() const { return std::max(arriving.Max(), other.Max()); }
};

Point PositionAt(int frame) {
  const double seconds = static_cast<double>(frame) / kFramesPerSecond;
  return {MiddleOf(kStart).x + kVelocity.x * seconds, MiddleOf(kStart).z + kVelocity.z * seconds};
}

struct Frame {
  double microseconds = 0;
  int arrivals = 0;
};

// A frame that starts late is not made up for by a shorter one.
absl::StatusOr<Frame> RunFrameAfter(Clock::time_point& last, Streamer& streamer, Point position,
                                    Point velocity) {
  std::this_thread::sleep_until(last + kFrameTime);
  last = Clock::now();
  VIC_RETURN_IF_ERROR(streamer.MoveTo(position, velocity));
  VIC_ASSIGN_OR_RETURN(const int arrivals, streamer.Poll());
  return Frame{1000 * MillisecondsSince(last), arrivals};
}

absl::Status Fly(Streamer& streamer, Side& side) {
  VIC_RETURN_IF_ERROR(Visit(streamer, kStart));
  Samples arriving;
  int loads = 0;
  Clock::time_point last = Clock::now();
  for (int number = 1; number <= kFrames; ++number) {
    VIC_ASSIGN_OR_RETURN(const Frame frame, RunFrameAfter(last, streamer, PositionAt(number), kVelocity));
    (frame.arrivals > 0 ? arriving : side.other).Add(frame.microseconds);
    loads += frame.arrivals;
  }
  side.p99.Add(arriving.Percentile(99));
  side.loads.Add(loads);
  side.arriving.Add(arriving);

  VIC_RETURN_IF_ERROR(Visit(streamer, kEnd));
  for (int number = 0; number < kIdleFrames; ++number) {
    VIC_ASSIGN_OR_RETURN(const Frame frame, RunFrameAfter(last, streamer, MiddleOf(kEnd), {}));
    side.idle.Add(frame.microseconds);
  }
  return absl::OkStatus();
}

absl::StatusOr<Samples> FlyEditing(const BenchWorld& world) {
  VIC_ASSIGN_OR_RETURN(const auto copy, WorldCopy::Make(world));
  VIC_ASSIGN_OR_RETURN(const auto ours, SdkStreamer::Start(copy->path(), {.lookahead_seconds = 0}));
  VIC_RETURN_IF_ERROR(Visit(*ours, kStart));
  Samples frames;
  Clock::time_point last = Clock::now();
  for (int number = 1; number <= kFrames; ++number) {
    const Point position = PositionAt(number);
    const Brush brush = {static_cast<int>(position.x), static_cast<int>(position.z)};
    const std::vector<float> heights = ours->Raised(brush);
    VIC_RETURN_IF_ERROR(RunFrameAfter(last, *ours, position, kVelocity).status());
    VIC_RETURN_IF_ERROR(ours->Write(brush, heights));
    frames.Add(1000 * MillisecondsSince(last));
  }
  VIC_RETURN_IF_ERROR(Settle(*ours));
  if (ours->stats().updates == 0) return absl::InternalError("The edits brought no updates.");
  return frames;
}

struct Opening {
  Samples frames;
  Samples swapping;
};

absl::StatusOr<Opening> FlyOpening(const BenchWorld& world) {
  constexpr int kVillages = 32;
  VIC_ASSIGN_OR_RETURN(const auto copy, WorldCopy::Make(world));
  VIC_ASSIGN_OR_RETURN(const auto ours, SdkStreamer::Start(copy->path(), {.lookahead_seconds = 0}));
  std::vector<glm::dvec3> places;
  for (int village = 1; village <= kVillages; ++village) {
    const Point position = PositionAt(village * kFrames / kVillages);
    places.emplace_back(position.x, 0, position.z);
  }
  VIC_RETURN_IF_ERROR(ImportVillages(ours->address(), places, 1000));
  VIC_RETURN_IF_ERROR(ImportForest(ours->address()));
  ours->Sync();
  VIC_RETURN_IF_ERROR(Visit(*ours, kStart));
  Opening times;
  Clock::time_point last = Clock::now();
  for (int number = 1; number <= kFrames; ++number) {
    const int swaps = ours->lod_swaps();
    VIC_ASSIGN_OR_RETURN(const Frame frame, RunFrameAfter(last, *ours, PositionAt(number), kVelocity));
    times.frames.Add(frame.microseconds);
    if (ours->lod_swaps() > swaps) times.swapping.Add(frame.microseconds);
  }
  if (ours->areas_shown() < kVillages / 2) return absl::InternalError("Fewer than half the villages opened.");
  if (times.swapping.size() < kFrames / 10)
    return absl::InternalError("Fewer than a tenth of the frames swapped LODs.");
  return times;
}

absl::Status CheckWholeFlight(Streamer& ours, Streamer& peer) {
  std::optional<Place> last;
  for (int number = 0; number <= kFrames; ++number) {
    const Point position = PositionAt(number);
    const Place place = {static_cast<int>(position.x / kRegionSize),
                         static_cast<int>(position.z / kRegionSize)};
    if (last == place) continue;
    VIC_RETURN_IF_ERROR(Visit(ours, place));
    VIC_RETURN_IF_ERROR(Visit(peer, place));
    std::vector<Place> arrived = ViewOf(place);
    std::erase_if(arrived, [&](Place region) { return last && last->DistanceTo(region) <= kDistance; });
    VIC_RETURN_IF_ERROR(CheckSamples(ours, peer, arrived));
    last = place;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Report> RunFrame(const BenchWorld& world) {
  VIC_ASSIGN_OR_RETURN(const auto peer, InProcessStreamer::Start(world.root, kPeerOptions));
  {
    VIC_ASSIGN_OR_RETURN(const auto ours, SdkStreamer::Start(world.world(), kOurOptions));
    VIC_RETURN_IF_ERROR(CheckWholeFlight(*ours, *peer));
  }
  Side our_side;
  Side peer_side;
  for (int flight = 0; flight < kFlights; ++flight) {
    VIC_ASSIGN_OR_RETURN(const auto ours, SdkStreamer::Start(world.world(), kOurOptions));
    VIC_RETURN_IF_ERROR(ours->WithColdCache([&] { return Fly(*ours, our_side); }));
    VIC_RETURN_IF_ERROR(Fly(*peer, peer_side));
    VIC_RETURN_IF_ERROR(CheckSamples(*ours, *peer, ViewOf(kEnd)));
  }
  Report report = CompareMedians(our_side.p99, peer_side.p99, "us");
  // A busy machine stretches the peer's long frames more often than our short ones. It leaves this alone.
  report.figures.push_back({"median_frame_ratio", "ratio of the median frames with an arrival",
                            our_side.arriving.Median() / peer_side.arriving.Median()});
  for (const auto& [name, side] :
       {std::pair<std::string, const Side&>{"ours", our_side}, {"peer", peer_side}}) {
    report.figures.insert(
        report.figures.end(),
        {{name + "_median_frame", name + ", median frame with an arrival", side.arriving.Median(), "us"},
         {name + "_worst_frame", name + ", worst frame", side.Worst(), "us"},
         {name + "_idle_poll", name + ", median idle move and poll", side.idle.Median(), "us"},
         {name + "_loads", name + ", regions loaded in a flight", side.loads.Median()}});
  }
  VIC_ASSIGN_OR_RETURN(const Opening opening, FlyOpening(world));
  report.figures.insert(
      report.figures.end(),
      {{"opening_median_frame", "ours with areas and LOD swaps, median", opening.frames.Median(), "us"},
       {"opening_p99_frame", "the same, p99", opening.frames.Percentile(99), "us"},
       {"opening_worst_frame", "the same, worst", opening.frames.Max(), "us"},
       {"swapping_frames", "its frames with an LOD swap", static_cast<double>(opening.swapping.size())},
       {"swapping_median_frame", "those, median", opening.swapping.Median(), "us"}});
  VIC_ASSIGN_OR_RETURN(const Samples editing, FlyEditing(world));
  report.figures.insert(
      report.figures.end(),
      {{"editing_median_frame", "ours with an edit in every frame, median", editing.Median(), "us"},
       {"editing_p99_frame", "the same, p99", editing.Percentile(99), "us"},
       {"editing_worst_frame", "the same, worst", editing.Max(), "us"}});
  return report;
}

}  // namespace vicinity::bench
