// growth: a viewer with default settings goes 2.3 km in steps of 4 m, and settles after each. The figure is
// the CPU time that a new daemon takes for those steps. Ours is a world of 152 x 152 regions of 64 cells with
// an object in every 13 m square, and the peer is the 48 x 48 regions of that which lie at the origin: a
// tenth. Both must load the same level-0 regions and objects. The larger world has two more levels to keep
// up.
//
// Instructions are those of a daemon that serves the flight, less those of one that serves only its start.

#include <cstring>
#include <numbers>

#include "bench/cached_world.h"
#include "bench/daemon_process.h"
#include "bench/instructions.h"
#include "bench/object_client.h"
#include "bench/object_scene.h"
#include "bench/object_world.h"
#include "common/terrain_upload.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

constexpr int kSize = 64;
constexpr double kSpacing = 13;
constexpr int kSteps = 566;
constexpr double kStart = 736;
constexpr double kStep = 4 / std::numbers::sqrt2;

absl::Status Build(int regions, const std::string& address) {
  const auto fill = [](int32_t x, int32_t z, std::span<const std::span<std::byte>> layers) {
    for (size_t i = 0; i < layers[0].size() / sizeof(float); ++i) {
      const size_t column = size_t{kSize} * x + i % (kSize + 1);
      const size_t row = size_t{kSize} * z + i / (kSize + 1);
      const auto height = static_cast<float>(Scatter(column, row));
      std::memcpy(&layers[0][i * sizeof(float)], &height, sizeof(float));
    }
    return true;
  };
  const Grid grid = {.region_size = kSize, .size = {regions * kSize + 1, regions * kSize + 1}};
  VIC_RETURN_IF_ERROR(UploadTerrain(address, grid, {{"height", SampleType::kFloat32}}, fill).status());
  const auto side = static_cast<int>(regions * kSize / kSpacing);
  const auto position = [side](int object) {
    const int column = object % side;
    const int row = object / side;
    return kSpacing * glm::dvec3(column + Scatter(column, row), 0, row + Scatter(row, column));
  };
  return ImportObjects({"", side * side, position}, address);
}

struct Flight {
  double cpu_ms = 0;
  std::vector<std::array<double, 3>> loads;  // Where each is, and a region's first height. In order.
};

absl::StatusOr<Flight> Fly(const CachedWorld& world, int steps, const std::filesystem::path& program = {}) {
  VIC_ASSIGN_OR_RETURN(const auto daemon, DaemonProcess::Start(world.path, program));
  VIC_ASSIGN_OR_RETURN(const auto client, Connect({.address = daemon->address()}));
  Viewer viewer = client->AddViewer();
  Flight flight;
  const auto poll = [&] {
    for (const Event& event : client->Poll()) {
      if (event.result != VIC_OK || event.type == VIC_EVENT_OVER_BUDGET)
        return absl::InternalError(event.message);
      if (event.IsLoad(Kind::kObject))
        flight.loads.push_back({event.object().position.x, event.object().position.z});
      if (!event.IsLoad(Kind::kRegion) || event.region.level != 0) continue;
      const Region region = client->Region(event);
      flight.loads.push_back({region.start_x, region.start_z, region.heights()[0]});
    }
    return absl::OkStatus();
  };
  double start_ms = 0;
  for (int step = 0; step <= steps; ++step) {
    VIC_RETURN_IF_ERROR(FromSdk(viewer.MoveTo({kStart + step * kStep, 0, kStart + step * kStep})));
    VIC_RETURN_IF_ERROR(PollUntilSettled(*client, poll));
    if (step == 0) start_ms = CpuMilliseconds(daemon->pid());
  }
  flight.cpu_ms = CpuMilliseconds(daemon->pid()) - start_ms;
  std::ranges::sort(flight.loads);
  return flight;
}

absl::StatusOr<double> CountFlight(const CachedWorld& world) {
  const auto count = [&](int steps) {
    return CountDaemonInstructions([&](const auto& program) { return Fly(world, steps, program).status(); });
  };
  VIC_ASSIGN_OR_RETURN(const double whole, count(kSteps));
  VIC_ASSIGN_OR_RETURN(const double start, count(0));
  return whole - start;
}

absl::StatusOr<CachedWorld> Open(const Workspace& workspace, int regions) {
  return OpenCachedWorld(workspace, absl::StrCat("growth-", regions), "1",
                         [&](const std::string& address) { return Build(regions, address); });
}

}  // namespace

absl::StatusOr<Report> RunGrowth(const Workspace& workspace) {
  VIC_ASSIGN_OR_RETURN(const CachedWorld large, Open(workspace, 152));
  VIC_ASSIGN_OR_RETURN(const CachedWorld small, Open(workspace, 48));
  Samples large_ms;
  Samples small_ms;
  size_t loads = 0;
  for (int run = 0; run < 15; ++run) {
    VIC_ASSIGN_OR_RETURN(const Flight in_large, Fly(large, kSteps));
    VIC_ASSIGN_OR_RETURN(const Flight in_small, Fly(small, kSteps));
    if (in_large.loads != in_small.loads)
      return absl::InternalError("The two flights load different things.");
    large_ms.Add(in_large.cpu_ms);
    small_ms.Add(in_small.cpu_ms);
    loads = in_large.loads.size();
  }
  VIC_ASSIGN_OR_RETURN(const double ours, CountFlight(large));
  VIC_ASSIGN_OR_RETURN(const double peer, CountFlight(small));
  Report report = CompareMedians(large_ms, small_ms, "ms");
  report.peer_name = "ourselves in a tenth of the world";
  report.figures.insert(report.figures.end(),
                        {{"loads", "level-0 regions and objects loaded", static_cast<double>(loads)},
                         {"ours_instructions", "instructions, ours", ours},
                         {"peer_instructions", "instructions, peer", peer},
                         {"instruction_ratio", "their ratio", ours / peer}});
  return report;
}

}  // namespace vicinity::bench
