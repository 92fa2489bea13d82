#include "bench/sdk_streamer.h"

#include "bench/measure.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

constexpr char kCacheHits[] = "vicinity_cache_hits_total";

void* AllocateSlot(void* /*user*/, size_t bytes, size_t /*alignment*/) { return AllocateTouched(bytes); }
void ReleaseSlot(void* /*user*/, void* memory, size_t /*bytes*/) { std::free(memory); }

absl::Status FromSdk(const Status& status) {
  return status.ok() ? absl::OkStatus() : absl::InternalError(status.message);
}

}  // namespace

absl::StatusOr<std::unique_ptr<SdkStreamer>> SdkStreamer::Start(const std::filesystem::path& world,
                                                                const Options& options) {
  auto streamer = std::make_unique<SdkStreamer>();
  VIC_ASSIGN_OR_RETURN(streamer->daemon_, DaemonProcess::Start(world));
  std::string error;
  streamer->client_ = Client::Connect({.address = streamer->daemon_->address(),
                                       .name = "bench",
                                       .layers = {kLayerNames.begin(), kLayerNames.end()},
                                       .viewer = {.distance = kDistance,
                                                  .hysteresis = kHysteresis,
                                                  .levels = options.levels,
                                                  .lookahead_seconds = options.lookahead_seconds},
                                       .settings = {.loads_per_poll = options.loads_per_poll},
                                       .pool_allocator = {AllocateSlot, ReleaseSlot, nullptr}},
                                      &error);
  if (streamer->client_ == nullptr) return absl::InternalError(error);
  streamer->viewer_ = streamer->client_->AddViewer();
  VIC_RETURN_IF_ERROR(FromSdk(streamer->viewer_.status()));
  VIC_RETURN_IF_ERROR(Settle(*streamer));
  if (streamer->terrain_.region_size != kRegionSize) {
    return absl::DataLossError(absl::StrCat(world.string(), " is not the 700 world. Run with --rebuild."));
  }
  return streamer;
}

absl::Status SdkStreamer::MoveTo(Point position, Point velocity) {
  return FromSdk(viewer_.MoveTo({position.x, 0, position.z}, {velocity.x, 0, velocity.z}));
}

absl::StatusOr<int> SdkStreamer::Poll() {
  int arrivals = 0;
  for (const Event& event : client_->Poll()) {
    if (event.IsLoad(Kind::kRegion)) {
      if (client_->Region(event).buffer == nullptr) return absl::InternalError("A load has no samples.");
      ++arrivals;
    } else if (event.type == VIC_EVENT_TERRAIN) {
      terrain_ = client_->terrain().value_or(Terrain{});
    } else if (event.type == VIC_EVENT_ERROR || event.type == VIC_EVENT_DISCONNECTED ||
               event.type == VIC_EVENT_OVER_BUDGET) {
      return absl::InternalError(event.message);
    }
  }
  return arrivals;
}

std::optional<RegionRows> SdkStreamer::Find(Place place, int level) const {
  const std::optional<vic_item> item = client_->FindRegion({level, place.x >> level, place.z >> level});
  if (!item) return std::nullopt;
  const Region region = client_->Region(*item);
  RegionRows rows;
  for (int layer = 0; layer < kLayers; ++layer) {
    rows[layer] = {region.samples(terrain_.layers[layer]).data(), terrain_.layers[layer].row_pitch};
  }
  return rows;
}

double SdkStreamer::DaemonCpuMilliseconds() const { return CpuMilliseconds(daemon_->pid()); }

absl::Status SdkStreamer::WithColdCache(const std::function<absl::Status()>& work) const {
  VIC_ASSIGN_OR_RETURN(const double before, daemon_->Metric(kCacheHits));
  VIC_RETURN_IF_ERROR(work());
  VIC_ASSIGN_OR_RETURN(const double after, daemon_->Metric(kCacheHits));
  if (after == before) return absl::OkStatus();
  return absl::InternalError(
      absl::StrCat("The daemon's cache was not cold: it had ", after - before, " hits."));
}

}  // namespace vicinity::bench
