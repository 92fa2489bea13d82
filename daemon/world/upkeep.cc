#include "daemon/world/upkeep.h"

#include "daemon/monitor/log.h"
#include "daemon/world/asset_sweep.h"
#include "daemon/world/editor.h"

namespace vicinity {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::seconds;

constexpr seconds kSaveEvery(2);
// Storing moves takes a twentieth of a core, unless the pauses in one pass would exceed the limit.
constexpr int kPauseFactor = 19;
constexpr seconds kLongestPauses(5);
constexpr seconds kCollectEvery(10);
// The first look at the leases waits this long too, so that the games of a restarted daemon come back first.
constexpr seconds kExpireEvery(60);

bool Due(Clock::time_point& last, seconds every) {
  if (Clock::now() < last + every) return false;
  last = Clock::now();
  return true;
}

}  // namespace

Upkeep::Upkeep(World& world, seconds lease, std::chrono::milliseconds page_out)
    : world_(world), lease_(lease), page_out_(page_out), thread_([this] { Work(); }) {}

Upkeep::~Upkeep() {
  const std::shared_ptr<void> pause = world_.collector().Pause();
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  stopped_.notify_all();
  thread_.join();
  if (const absl::Status stored = world_.objects().Tidy(page_out_); !stored.ok())
    Log(LogLevel::kError, "The last moves could not be stored", {{"error", stored}});
  world_.SaveDerived().IgnoreError();
}

absl::Status Upkeep::TidyObjects() {
  Clock::time_point resumed = Clock::now();
  Clock::time_point saved = resumed;
  return world_.objects().Tidy(page_out_, [&](size_t slices) {
    const Clock::duration share = Clock::duration(kLongestPauses) / static_cast<int64_t>(slices);
    const Clock::duration pause = std::min(kPauseFactor * (Clock::now() - resumed), share);
    std::unique_lock lock(mutex_);
    stopped_.wait_for(lock, pause, [&] { return stopping_; });
    lock.unlock();
    if (Due(saved, kSaveEvery)) world_.SaveDerived().IgnoreError();
    resumed = Clock::now();
  });
}

void Upkeep::Work() {
  os::NameThread("upkeep");
  const seconds expire_every = std::clamp(lease_ / 2, seconds(1), kExpireEvery);
  Clock::time_point expired = Clock::now();
  Clock::time_point collected = Clock::now();
  // Assets are swept a whole period after their users last changed, when no client is still looking old ones
  // up.
  uint64_t asset_changes = 0;
  bool sweep_due = true;
  absl::StatusCode logged = absl::StatusCode::kOk;
  std::unique_lock lock(mutex_);
  Clock::time_point begun = Clock::now();
  while (!stopped_.wait_until(lock, begun + std::min(kSaveEvery, expire_every), [&] { return stopping_; })) {
    lock.unlock();
    begun = Clock::now();
    absl::Status status = world_.SaveDerived();
    status.Update(TidyObjects());
    if (Due(expired, expire_every)) status.Update(Editor(world_).Expire(lease_.count()));
    if (Due(collected, kCollectEvery)) {
      const uint64_t changes = world_.asset_changes();
      const bool changed = std::exchange(asset_changes, changes) != changes;
      if (std::exchange(sweep_due, changed) && !changed) status.Update(SweepAssets(world_));
      status.Update(world_.collector().Run());
    }
    if (!status.ok() && std::exchange(logged, status.code()) != status.code())
      Log(LogLevel::kError, "Upkeep failed", {{"error", status}});
    lock.lock();
  }
}

}  // namespace vicinity
