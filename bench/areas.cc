// areas: what a viewer's step costs among 100,000 areas, against the same walk among 1,000. Villages of seven
// nested areas stand 150 m apart on a square. The viewer walks through the row in the middle in steps of 1 m,
// and settles after each, so areas and stand-ins come and go. The cost is the daemon's CPU time for each
// step, over the whole walk. Each world is walked five times, by turns and with a new daemon, and the median
// counts. What is open is compared with the rules after every step.
//
// The last figures are of one village with 10,000 objects, through the same client calls.

#include <cmath>

#include "absl/strings/str_cat.h"
#include "bench/area_world.h"
#include "bench/bench_world.h"
#include "bench/daemon_process.h"
#include "bench/measure.h"
#include "bench/scenarios.h"
#include "proto/status_macros.h"
#include "vicinity/vicinity.hpp"

namespace vicinity::bench {
namespace {

constexpr int kWalks = 5;
constexpr int kSteps = 600;
constexpr double kSpacing = 150;

struct Walker {
  explicit Walker(const DaemonProcess& daemon, const Settings& settings = {})
      : client(Client::Connect({.address = daemon.address(), .settings = settings})) {}

  absl::Status Settle() {
    for (client->Sync(); true; client->Wait(std::chrono::seconds(1))) {
      for (const Event& event : client->Poll()) {
        if (event.result != VIC_OK || event.type == VIC_EVENT_OVER_BUDGET)
          return absl::InternalError(event.message);
      }
      if (client->stats().settled != 0) return absl::OkStatus();
    }
  }

  absl::Status Go(const Vec3& position) {
    viewer.MoveTo(position);
    return Settle();
  }

  const std::unique_ptr<Client> client;
  Viewer viewer = client->AddViewer();
};

struct Side {
  std::filesystem::path path;
  int areas = 0;
  int across = static_cast<int>(std::ceil(std::sqrt(1.0 * areas / kAreasInVillage)));
  Samples microseconds;
  Samples megabytes;
  double import_seconds = 0;
};

absl::Status Build(Side& side) {
  VIC_RETURN_IF_ERROR(Remove(side.path));
  VIC_ASSIGN_OR_RETURN(const auto daemon, DaemonProcess::Start(side.path));
  std::vector<glm::dvec3> places;
  for (int z = 0; z < side.across; ++z) {
    for (int x = 0; x < side.across; ++x) places.emplace_back(x * kSpacing, 0, z * kSpacing);
  }
  const Clock::time_point start = Clock::now();
  VIC_RETURN_IF_ERROR(ImportVillages(daemon->address(), places, 4));
  side.import_seconds = MillisecondsSince(start) / 1000;
  return absl::OkStatus();
}

absl::Status Walk(Side& side) {
  VIC_ASSIGN_OR_RETURN(const auto daemon, DaemonProcess::Start(side.path));
  Walker walker(*daemon);
  const int row = side.across / 2;
  const double start = (row - 2) * kSpacing + 0.5;
  VIC_RETURN_IF_ERROR(walker.Go({start, 0, row * kSpacing}));
  const double before = CpuMilliseconds(daemon->pid());
  for (int step = 1; step <= kSteps; ++step) {
    const double x = start + step;
    VIC_RETURN_IF_ERROR(walker.Go({x, 0, row * kSpacing}));
    const int column = static_cast<int>(std::floor((x + kVillageOpens) / kSpacing));
    const bool open =
        walker.client->StateOf(AreaId(std::to_string(row * side.across + column))) == AreaState::kOpen;
    if (open != (x - column * kSpacing <= 1.25 * kVillageOpens))
      return absl::InternalError(absl::StrCat("The wrong areas are open at x = ", x, "."));
  }
  side.microseconds.Add((CpuMilliseconds(daemon->pid()) - before) * 1000 / kSteps);
  side.megabytes.Add(PeakMegabytes(daemon->pid()));
  return absl::OkStatus();
}

absl::Status MeasureLarge(const std::filesystem::path& path, Report& report) {
  constexpr int kObjects = 10000;
  VIC_RETURN_IF_ERROR(Remove(path));
  VIC_ASSIGN_OR_RETURN(const auto daemon, DaemonProcess::Start(path));
  VIC_RETURN_IF_ERROR(ImportVillages(daemon->address(), std::array{glm::dvec3(0)}, kObjects));
  Walker walker(*daemon, {.object_slots = 2 * kObjects});
  std::array<Samples, 3> times;
  for (int turn = 0; turn < kWalks; ++turn) {
    VIC_RETURN_IF_ERROR(walker.Go({0, 0, 200}));
    Clock::time_point start = Clock::now();
    VIC_RETURN_IF_ERROR(walker.Go({0, 0, 40}));
    times[0].Add(MillisecondsSince(std::exchange(start, Clock::now())));
    if (walker.client->stats().resident_objects != kObjects)
      return absl::InternalError("The large village is not whole.");
    VIC_RETURN_IF_ERROR(walker.Go({0, 0, 10}));
    times[1].Add(MillisecondsSince(std::exchange(start, Clock::now())));
    walker.client->Submit(Edit().ChangeObject({.id = "0/0", .type = std::to_string(turn)}, VIC_OBJECT_TYPE));
    VIC_RETURN_IF_ERROR(walker.Settle());
    times[2].Add(MillisecondsSince(start));
  }
  report.figures.insert(
      report.figures.end(),
      {{"large_open", "opening an area of 10,000 objects", times[0].Median(), "ms"},
       {"large_child", "opening a house in it", times[1].Median(), "ms"},
       {"large_edit", "editing one of its objects, with the house open", times[2].Median(), "ms"}});
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Report> RunAreas(const Workspace& workspace) {
  const std::filesystem::path folder = workspace.cache / "areas";
  VIC_ASSIGN_OR_RETURN(const os::File lock, ReserveFolder(folder));
  std::array sides = {Side{folder / "many", 100000}, Side{folder / "few", 1000}};
  for (Side& side : sides) VIC_RETURN_IF_ERROR(Build(side));
  for (int walk = 0; walk < kWalks; ++walk) {
    for (Side& side : sides) VIC_RETURN_IF_ERROR(Walk(side));
  }
  Report report = CompareMedians(sides[0].microseconds, sides[1].microseconds, "us");
  report.peer_name = "the same among 1,000 areas";
  report.figures.insert(
      report.figures.end(),
      {{"many_memory", "the daemon's peak with 100,000 areas", sides[0].megabytes.Median(), "MB"},
       {"few_memory", "the same with 1,000", sides[1].megabytes.Median(), "MB"},
       {"many_import", "importing the 100,000", sides[0].import_seconds, "s"}});
  VIC_RETURN_IF_ERROR(MeasureLarge(folder / "large", report));
  return report;
}

}  // namespace vicinity::bench
