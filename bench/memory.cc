// memory: a game flies 6.5 km over the 700 world in 8 s. The figure is the peak of its proportional set size,
// with that of a new daemon added. Ours has the same samples in regions of 128 cells and all default
// settings: full detail to 512 m, and each level twice as far, out to the world's edges. The peer's view ends
// at 2 to 2.5 km. Both touch all their slots. At the end, every sample within 512 m is compared.

#include <cstring>

#include "bench/cached_world.h"
#include "bench/daemon_process.h"
#include "bench/peak_memory.h"
#include "bench/world_recipe.h"
#include "common/terrain_upload.h"

namespace vicinity::bench {
namespace {

constexpr int kRuns = 5;
constexpr int kSmallSize = 128;
constexpr int kPerSide = kRegionSize / kSmallSize;
constexpr size_t kLargeSide = kRegionSize + 1;
constexpr size_t kSmallSide = kSmallSize + 1;

absl::Status UploadInSmallRegions(const WorldRecipe& recipe, const std::string& address) {
  // The layers of one row of large regions.
  std::vector<std::vector<Sample>> large(size_t{kColumns} * kLayers,
                                         std::vector<Sample>(kLargeSide * kLargeSide));
  const auto fill = [&](int32_t x, int32_t z, std::span<const std::span<std::byte>> layers) {
    for (int layer = 0; layer < kLayers; ++layer) {
      const std::span<Sample> source = large[x / kPerSide * kLayers + layer];
      if (x % kPerSide == 0 && z % kPerSide == 0)
        recipe.Fill({x / kPerSide, z / kPerSide}, layer, std::as_writable_bytes(source));
      const Sample* corner = &source[(z % kPerSide * kLargeSide + x % kPerSide) * kSmallSize];
      for (size_t row = 0; row < kSmallSide; ++row) {
        std::memcpy(&layers[layer][row * kSmallSide * sizeof(Sample)], corner + row * kLargeSide,
                    kSmallSide * sizeof(Sample));
      }
    }
    return true;
  };
  return UploadTerrain(address, WorldRecipe::GridOf(kSmallSize), WorldRecipe::Layers(), fill).status();
}

}  // namespace

absl::StatusOr<Report> RunMemory(const BenchWorld& world) {
  const Workspace& workspace = world.workspace;
  VIC_ASSIGN_OR_RETURN(const WorldRecipe recipe, WorldRecipe::Load(workspace.test_data));
  VIC_ASSIGN_OR_RETURN(
      const CachedWorld small,
      OpenCachedWorld(workspace, "700-small", recipe.Fingerprint(),
                      [&](const std::string& address) { return UploadInSmallRegions(recipe, address); }));
  Samples our_mb;
  Samples daemon_mb;
  Samples peer_mb;
  for (int run = 0; run < kRuns; ++run) {
    VIC_ASSIGN_OR_RETURN(auto daemon, DaemonProcess::Start(small.path));
    VIC_ASSIGN_OR_RETURN(
        const PeakMemory ours,
        MeasurePeak({os::FindProgram("vicinity_bench_game"), daemon->address()}, daemon->pid()));
    daemon.reset();
    VIC_ASSIGN_OR_RETURN(const PeakMemory peer,
                         MeasurePeak({os::FindProgram("vicinity_bench_peer_game"), world.root}, 0));
    if (ours.output != peer.output) return absl::DataLossError("The two sides end with different samples.");
    our_mb.Add(ours.together);
    daemon_mb.Add(ours.daemon);
    peer_mb.Add(peer.together);
  }
  Report report = CompareMedians(our_mb, peer_mb, "MB");
  report.figures.push_back({"daemon", "ours, the daemon alone", daemon_mb.Median(), "MB"});
  return report;
}

}  // namespace vicinity::bench
