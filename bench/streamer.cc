#include "bench/streamer.h"

#include <cstring>

#include "bench/measure.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

constexpr auto kTimeout = std::chrono::seconds(30);

bool SameSamples(const LayerRows& coarse, const LayerRows& fine, Place place, int level) {
  const int count = kRegionSize >> level;
  const int first_column = place.x * count % kRegionSize;
  const int first_row = place.z * count % kRegionSize;
  for (int j = 0; j < count; ++j) {
    const std::byte* coarse_row =
        coarse.first + (first_row + j) * coarse.pitch + first_column * sizeof(Sample);
    const std::byte* fine_row = fine.first + (j << level) * fine.pitch;
    for (int i = 0; i < count; ++i) {
      if (std::memcmp(coarse_row + i * sizeof(Sample), fine_row + (i << level) * sizeof(Sample),
                      sizeof(Sample)) != 0) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

absl::Status PollUntil(Streamer& streamer, const std::function<bool()>& done) {
  for (const Clock::time_point deadline = Clock::now() + kTimeout; Clock::now() < deadline; streamer.Wait()) {
    VIC_RETURN_IF_ERROR(streamer.Poll().status());
    if (done()) return absl::OkStatus();
  }
  return absl::DeadlineExceededError(absl::StrCat("Streaming did not finish in ", kTimeout.count(), " s."));
}

absl::Status Settle(Streamer& streamer) {
  return PollUntil(streamer, [&] { return streamer.Settled(); });
}

absl::Status Visit(Streamer& streamer, Place place) {
  VIC_RETURN_IF_ERROR(streamer.MoveTo(MiddleOf(place), {}));
  return Settle(streamer);
}

absl::StatusOr<TeleportCost> TimeTeleport(Streamer& streamer, Place place,
                                          const std::function<bool()>& done) {
  const double cpu_start = CpuMilliseconds();
  const Clock::time_point start = Clock::now();
  VIC_RETURN_IF_ERROR(streamer.MoveTo(MiddleOf(place), {}));
  VIC_RETURN_IF_ERROR(PollUntil(streamer, done));
  return TeleportCost{MillisecondsSince(start), CpuMilliseconds() - cpu_start};
}

absl::StatusOr<TeleportCost> TimeFill(Streamer& streamer, Place place) {
  const std::vector<Place> view = ViewOf(place);
  const auto resident = [&](Place region) { return streamer.Find(region, 0).has_value(); };
  if (std::ranges::any_of(view, resident)) {
    return absl::InternalError(absl::StrCat("Part of the view of ", place.Name(), " is resident already."));
  }
  return TimeTeleport(streamer, place, [&] { return std::ranges::all_of(view, resident); });
}

absl::Status CheckSamples(const Streamer& streamer, const Streamer& reference, std::span<const Place> places,
                          int level) {
  for (const Place place : places) {
    const std::optional<RegionRows> found = streamer.Find(place, level);
    const std::optional<RegionRows> expected = reference.Find(place, 0);
    if (!found || !expected) {
      return absl::InternalError(
          absl::StrCat("One side does not hold ", place.Name(), " at level ", level, "."));
    }
    for (int layer = 0; layer < kLayers; ++layer) {
      if (SameSamples((*found)[layer], (*expected)[layer], place, level)) continue;
      return absl::DataLossError(absl::StrCat("The two sides differ in layer ", kLayerNames[layer], " of ",
                                              place.Name(), " at level ", level, "."));
    }
  }
  return absl::OkStatus();
}

}  // namespace vicinity::bench
