#include "daemon/world/upkeep.h"

#include <iostream>

#include "daemon/world/editor.h"

namespace vicinity {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::seconds;

constexpr seconds kSaveEvery(2);
constexpr seconds kCollectEvery(10);
// The first look at the leases waits this long too, so that the games of a restarted daemon come back first.
constexpr seconds kExpireEvery(60);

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
    std::cerr << "The last moves could not be stored: " << stored.message() << "\n";
  world_.SaveDerived().IgnoreError();
}

void Upkeep::Work() {
  os::NameThread("upkeep");
  const seconds expire_every = std::clamp(lease_ / 2, seconds(1), kExpireEvery);
  Clock::time_point expired = Clock::now();
  Clock::time_point collected = Clock::now();
  const auto due = [](Clock::time_point& last, seconds every) {
    if (Clock::now() < last + every) return false;
    last = Clock::now();
    return true;
  };
  absl::StatusCode logged = absl::StatusCode::kOk;
  std::unique_lock lock(mutex_);
  while (!stopped_.wait_for(lock, std::min(kSaveEvery, expire_every), [&] { return stopping_; })) {
    lock.unlock();
    absl::Status status = world_.objects().Tidy(page_out_);
    status.Update(world_.SaveDerived());
    if (due(expired, expire_every)) status.Update(Editor(world_).Expire(lease_.count()));
    if (due(collected, kCollectEvery)) status.Update(world_.collector().Run());
    if (!status.ok() && std::exchange(logged, status.code()) != status.code())
      std::cerr << "Upkeep failed: " << status.message() << "\n";
    lock.lock();
  }
}

}  // namespace vicinity
