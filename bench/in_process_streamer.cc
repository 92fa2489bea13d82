#include "bench/in_process_streamer.h"

#include <pthread.h>
#include <sched.h>

#include <cmath>
#include <cstring>
#include <tuple>
#include <utility>

#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

constexpr size_t kRetainedSide = kViewSide + 2 * kHysteresis;
constexpr size_t kSlots = kRetainedSide * kRetainedSide;
// Enough that the loaders seldom wait for the game thread.
constexpr size_t kStagingBuffers = 8;

}  // namespace

absl::StatusOr<std::unique_ptr<InProcessStreamer>> InProcessStreamer::Start(const std::filesystem::path& root,
                                                                            const Options& options) {
  VIC_ASSIGN_OR_RETURN(std::vector<Buffer> buffers, AllocateBuffers(kSlots + kStagingBuffers, kRegionBytes));
  return std::make_unique<InProcessStreamer>(root, options, std::move(buffers));
}

InProcessStreamer::InProcessStreamer(const std::filesystem::path& root, const Options& options,
                                     std::vector<Buffer> buffers)
    : options_(options), buffers_(std::move(buffers)) {
  for (int z = 0; z < kRows; ++z) {
    for (int x = 0; x < kColumns; ++x) paths_.push_back(RegionPath(root, options.codec, {x, z}));
  }
  for (int z = -kDistance; z <= kDistance; ++z) {
    for (int x = -kDistance; x <= kDistance; ++x) offsets_.push_back({x, z});
  }
  std::ranges::sort(offsets_, std::greater(),
                    [](Place at) { return std::tuple(at.x * at.x + at.z * at.z, at.z, at.x); });

  for (const Buffer& buffer : buffers_) {
    (options.direct || spare_.size() < kStagingBuffers ? spare_ : free_slots_).push_back(buffer.get());
  }
  resident_.reserve(kSlots);
  queue_.reserve(offsets_.size());
  loaded_.reserve(buffers_.size());
  for (std::thread& loader : loaders_) loader = std::thread(&InProcessStreamer::RunLoader, this);
}

InProcessStreamer::~InProcessStreamer() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  work_.notify_all();
  for (std::thread& loader : loaders_) loader.join();
}

void InProcessStreamer::RunLoader() {
  // With fewer cores than threads, a loader that is woken would otherwise take the game thread's core for
  // milliseconds, and `frame` would measure that instead of the design.
  const sched_param priority{};
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &priority);
  RegionReader reader(options_.codec);
  std::unique_lock lock(mutex_);
  while (true) {
    work_.wait(lock, [this] { return stopping_ || (!queue_.empty() && !spare_.empty()); });
    if (stopping_) return;
    const Load load = {queue_.back(), spare_.back()};
    queue_.pop_back();
    spare_.pop_back();
    underway_[load.place.index()] = true;
    lock.unlock();
    const absl::Status status = reader.Read(paths_[load.place.index()], load.buffer);
    lock.lock();
    failure_.Update(status);
    loaded_.push_back(load);
    arrival_.notify_one();
  }
}

absl::Status InProcessStreamer::MoveTo(Point position, Point /*velocity*/) {
  const Place centre = {static_cast<int>(std::floor(position.x / kRegionSize)),
                        static_cast<int>(std::floor(position.z / kRegionSize))};
  if (centre_ == centre) return absl::OkStatus();
  centre_ = centre;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(resident_, [this](Place place) {
      if (Retains(place)) return false;
      (options_.direct ? spare_ : free_slots_).push_back(std::exchange(slots_[place.index()], nullptr));
      return true;
    });
    queue_.clear();
    for (const Place offset : offsets_) {
      const Place place = {centre.x + offset.x, centre.z + offset.z};
      if (place.x < 0 || place.x >= kColumns || place.z < 0 || place.z >= kRows) continue;
      if (slots_[place.index()] == nullptr && !underway_[place.index()]) queue_.push_back(place);
    }
  }
  work_.notify_all();
  return absl::OkStatus();
}

absl::StatusOr<int> InProcessStreamer::Poll() {
  int arrivals = 0;
  std::unique_lock lock(mutex_);
  while (failure_.ok() && arrivals < options_.loads_per_poll && !loaded_.empty()) {
    const Load load = loaded_.front();
    loaded_.erase(loaded_.begin());
    underway_[load.place.index()] = false;
    if (Retains(load.place)) {
      ++arrivals;
      resident_.push_back(load.place);
      std::byte*& slot = slots_[load.place.index()];
      if (options_.direct) {
        slot = load.buffer;
        continue;
      }
      slot = free_slots_.back();
      free_slots_.pop_back();
      lock.unlock();
      std::memcpy(slot, load.buffer, kRegionBytes);
      lock.lock();
    }
    spare_.push_back(load.buffer);
    if (queue_.empty()) continue;
    lock.unlock();
    work_.notify_one();
    lock.lock();
  }
  VIC_RETURN_IF_ERROR(failure_);
  return arrivals;
}

void InProcessStreamer::Wait() {
  std::unique_lock lock(mutex_);
  arrival_.wait_for(lock, std::chrono::seconds(1), [this] { return !loaded_.empty(); });
}

bool InProcessStreamer::Settled() const {
  const std::lock_guard lock(mutex_);
  return queue_.empty() && std::ranges::count(underway_, true) == 0;
}

std::optional<RegionRows> InProcessStreamer::Find(Place place, int level) const {
  const std::byte* slot = slots_[place.index()];
  if (level != 0 || slot == nullptr) return std::nullopt;
  RegionRows rows;
  for (int layer = 0; layer < kLayers; ++layer) rows[layer] = {slot + layer * kLayerBytes, kRowBytes};
  return rows;
}

}  // namespace vicinity::bench
