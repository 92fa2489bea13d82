#include "bench/sdk_streamer.h"

#include <cmath>

#include "bench/measure.h"
#include "bench/object_client.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

constexpr char kCacheHits[] = "vicinity_cache_hits_total";

void* AllocateSlot(void* /*user*/, size_t bytes, size_t /*alignment*/) { return AllocateTouched(bytes); }
void ReleaseSlot(void* /*user*/, void* memory, size_t /*bytes*/) { std::free(memory); }

}  // namespace

absl::StatusOr<std::unique_ptr<SdkStreamer>> SdkStreamer::Start(const std::filesystem::path& world,
                                                                const Options& options) {
  VIC_ASSIGN_OR_RETURN(std::unique_ptr<DaemonProcess> daemon, DaemonProcess::Start(world));
  return Connect(std::move(daemon), options);
}

absl::StatusOr<std::unique_ptr<SdkStreamer>> SdkStreamer::Connect(std::shared_ptr<DaemonProcess> daemon,
                                                                  const Options& options) {
  auto streamer = std::make_unique<SdkStreamer>();
  streamer->daemon_ = std::move(daemon);
  std::string error;
  streamer->client_ = Client::Connect({.address = streamer->daemon_->address(),
                                       .name = "bench",
                                       .overlay = options.overlay,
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
    return absl::DataLossError("This is not the 700 world. Run with --rebuild.");
  }
  return streamer;
}

absl::Status SdkStreamer::MoveTo(Point position, Point velocity) {
  return FromSdk(viewer_.MoveTo({position.x, 0, position.z}, {velocity.x, 0, velocity.z}));
}

absl::StatusOr<int> SdkStreamer::Poll() {
  int arrivals = 0;
  bool shows = false;
  bool hides = false;
  for (const Event& event : client_->Poll()) {
    if (event.IsLoad(Kind::kRegion)) {
      if (client_->Region(event).buffer == nullptr) return absl::InternalError("A load has no samples.");
      ++arrivals;
    } else if (event.Is(VIC_EVENT_SHOW, Kind::kArea)) {
      ++areas_shown_;
    } else if (event.Is(VIC_EVENT_SHOW, Kind::kBatch)) {
      if (client_->Batch(event.item).instance_count > 0) shows = true;
    } else if (event.Is(VIC_EVENT_HIDE, Kind::kBatch)) {
      if (*event.name == '\0') hides = true;
    } else if (event.type == VIC_EVENT_TERRAIN) {
      terrain_ = client_->terrain().value_or(Terrain{});
    } else if (event.type == VIC_EVENT_ERROR || event.type == VIC_EVENT_DISCONNECTED ||
               event.type == VIC_EVENT_OVER_BUDGET || event.result != VIC_OK) {
      return absl::InternalError(event.message);
    }
  }
  lod_swaps_ += shows && hides ? 1 : 0;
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

std::vector<float> SdkStreamer::Raised(const Brush& brush) const {
  constexpr double kRadius = Brush::kSide / 2.0;
  std::vector<float> heights;
  for (int z = 0; z < Brush::kSide; ++z) {
    for (int x = 0; x < Brush::kSide; ++x) {
      const double rise = 0.01 + std::max(0.0, 1 - std::hypot(x - kRadius, z - kRadius) / kRadius);
      const double ground = HeightAt(brush.x + x, brush.z + z);
      heights.push_back(static_cast<float>((std::isnan(ground) ? 0 : ground) + rise));
    }
  }
  return heights;
}

absl::Status SdkStreamer::Write(const Brush& brush, std::span<const float> heights) {
  return FromSdk(client_->Submit(Edit().WriteHeights({brush.x, brush.z}, Brush::kSide, heights)));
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
