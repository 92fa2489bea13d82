#pragma once

#include <filesystem>
#include <memory>

#include "bench/daemon_process.h"
#include "bench/streamer.h"
#include "vicinity/vicinity.hpp"

namespace vicinity::bench {

// A square of level-0 samples, by its first.
struct Brush {
  static constexpr int kSide = 64;
  int x = 0;
  int z = 0;
};

// Our side: a client of the SDK, and a new daemon that serves only it. Whatever Options does not name has the
// SDK's default, except that the slots come from AllocateTouched(), as the peer's do.
class SdkStreamer final : public Streamer {
 public:
  struct Options {
    uint32_t levels = 1;  // 0 is all.
    uint32_t loads_per_poll = Settings{}.loads_per_poll;
    double lookahead_seconds = ViewerSettings{}.lookahead_seconds;
    std::string overlay{};
  };

  // Returns once it is connected and has its pool. Nothing is resident until the first move.
  static absl::StatusOr<std::unique_ptr<SdkStreamer>> Start(const std::filesystem::path& world,
                                                            const Options& options);

  // One more client of the same daemon.
  absl::StatusOr<std::unique_ptr<SdkStreamer>> Join(const Options& options) const {
    return Connect(daemon_, options);
  }

  absl::Status MoveTo(Point position, Point velocity) override;
  // Fails on any error, a lost connection or a pool that is too small.
  absl::StatusOr<int> Poll() override;
  void Wait() override { client_->Wait(std::chrono::seconds(1)); }
  bool Settled() const override { return client_->stats().settled != 0; }
  std::optional<RegionRows> Find(Place place, int level) const override;

  void Sync() { client_->Sync(); }
  double HeightAt(int x, int z) const { return client_->GroundAt(x, z).height; }
  // The resident heights under the brush, each raised, the middle most.
  std::vector<float> Raised(const Brush& brush) const;
  absl::Status Write(const Brush& brush, std::span<const float> heights);

  bool ready() const { return viewer_.ready(); }
  int levels() const { return static_cast<int>(terrain_.levels); }
  Stats stats() const { return client_->stats(); }
  int areas_shown() const { return areas_shown_; }
  // The polls so far that have shown one batch of instances and hidden another.
  int lod_swaps() const { return lod_swaps_; }
  const std::string& address() const { return daemon_->address(); }
  double DaemonCpuMilliseconds() const;

  // Runs `work`, and fails if the daemon found anything in its cache meanwhile.
  absl::Status WithColdCache(const std::function<absl::Status()>& work) const;

 private:
  static absl::StatusOr<std::unique_ptr<SdkStreamer>> Connect(std::shared_ptr<DaemonProcess> daemon,
                                                              const Options& options);

  std::shared_ptr<DaemonProcess> daemon_;
  std::unique_ptr<Client> client_;
  Viewer viewer_;
  Terrain terrain_{};
  int areas_shown_ = 0;
  int lod_swaps_ = 0;
};

}  // namespace vicinity::bench
