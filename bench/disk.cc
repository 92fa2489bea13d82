// disk: the sizes of all the files in the 700 world's folder, with its daemon stopped, against those of the
// in-process streamer's files. Ours holds the pyramid, each region's closing row and column, and whatever
// logs and indexes the database keeps. The peer's hold level 0 alone, without the colour mipmaps that
// Terrain3D saves too. Nothing is timed. First both sides stream all 700 regions, and their samples are
// compared.

#include "bench/in_process_streamer.h"
#include "bench/scenarios.h"
#include "bench/sdk_streamer.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

double Mebibytes(uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

// Returns the bytes of our level-0 payloads.
absl::StatusOr<uint64_t> CheckEveryRegion(const BenchWorld& world) {
  VIC_ASSIGN_OR_RETURN(const auto ours, SdkStreamer::Start(world.world(), {}));
  VIC_ASSIGN_OR_RETURN(const auto peer, InProcessStreamer::Start(world.root, {}));
  for (int z = 0; z < kRows; z += kViewSide) {
    for (int x = 0; x < kColumns; x += kViewSide) {
      const Place centre = {x + kDistance, z + kDistance};
      VIC_RETURN_IF_ERROR(Visit(*ours, centre));
      VIC_RETURN_IF_ERROR(Visit(*peer, centre));
      VIC_RETURN_IF_ERROR(CheckSamples(*ours, *peer, ViewOf(centre)));
    }
  }
  return ours->stats().received_bytes;
}

}  // namespace

absl::StatusOr<Report> RunDisk(const BenchWorld& world) {
  VIC_ASSIGN_OR_RETURN(const uint64_t level_0, CheckEveryRegion(world));
  VIC_ASSIGN_OR_RETURN(const uint64_t ours, ReadThrough(world.world()));
  VIC_ASSIGN_OR_RETURN(const uint64_t peer, ReadThrough(RegionFolder(world.root, Codec::kZstdBlocks)));
  return Report{"MiB",
                Mebibytes(ours),
                Mebibytes(peer),
                {{"raw", "raw samples", Mebibytes(kRegions * kRegionBytes), "MiB"},
                 {"ours_level_0", "ours, payloads of level 0 alone", Mebibytes(level_0), "MiB"}}};
}

}  // namespace vicinity::bench
