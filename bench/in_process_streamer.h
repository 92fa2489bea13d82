#pragma once

#include <array>
#include <condition_variable>
#include <filesystem>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "bench/measure.h"
#include "bench/region_file.h"
#include "bench/streamer.h"

namespace vicinity::bench {

// The peer: the design of Terrain3D's region streamer, without the engine. Three threads load one file a
// region, nearest first, and the game thread copies each into its slot. It has level 0 only, and allocates
// nothing while it streams.
class InProcessStreamer final : public Streamer {
 public:
  static constexpr size_t kLoaders = 3;

  struct Options {
    Codec codec = Codec::kZstdBlocks;
    // Departs from that design: the loaders decode straight into the slots, and nothing is copied.
    bool direct = false;
    int loads_per_poll = 8;
  };

  // `root` is as for RegionPath().
  static absl::StatusOr<std::unique_ptr<InProcessStreamer>> Start(const std::filesystem::path& root,
                                                                  const Options& options);

  // Use Start().
  InProcessStreamer(const std::filesystem::path& root, const Options& options, std::vector<Buffer> buffers);
  ~InProcessStreamer() override;

  absl::Status MoveTo(Point position, Point velocity) override;
  absl::StatusOr<int> Poll() override;
  void Wait() override;
  bool Settled() const override;
  std::optional<RegionRows> Find(Place place, int level) const override;

 private:
  struct Load {
    Place place;
    std::byte* buffer = nullptr;
  };

  void RunLoader();
  bool Retains(Place place) const { return centre_->DistanceTo(place) <= kDistance + kHysteresis; }

  const Options options_;
  const std::vector<Buffer> buffers_;
  std::vector<std::filesystem::path> paths_;  // By Place::index(), as are the arrays.
  std::vector<Place> offsets_;                // Of a view, farthest first.

  // Game thread only.
  std::optional<Place> centre_;
  std::array<std::byte*, kRegions> slots_{};
  std::vector<Place> resident_;
  std::vector<std::byte*> free_slots_;  // Unused if direct.

  mutable std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable arrival_;
  std::vector<Place> queue_;               // The next is last.
  std::vector<std::byte*> spare_;          // What the loaders may decode into.
  std::array<bool, kRegions> underway_{};  // Taken by a loader, and not yet polled.
  std::vector<Load> loaded_;               // Oldest first.
  absl::Status failure_;
  bool stopping_ = false;

  std::array<std::thread, kLoaders> loaders_;
};

}  // namespace vicinity::bench
