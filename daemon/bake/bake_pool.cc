#include "daemon/bake/bake_pool.h"

#include <utility>

#include "common/os.h"

namespace vicinity {

BakePool::BakePool(size_t threads) {
  for (size_t i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
}

BakePool::~BakePool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

absl::Status BakePool::Run(Job job) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !next_; });
  if (error_.ok()) next_ = std::move(job);
  changed_.notify_all();
  return error_;
}

absl::Status BakePool::Drain() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !next_ && running_ == 0; });
  return error_;
}

void BakePool::Work() {
  os::NameThread("bake");
  os::LowerThreadPriority();
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return next_ || stopping_; });
    if (stopping_) return;
    Job job = std::exchange(next_, nullptr);
    ++running_;
    changed_.notify_all();
    lock.unlock();
    const absl::Status status = std::exchange(job, nullptr)();
    lock.lock();
    error_.Update(status);
    --running_;
    changed_.notify_all();
  }
}

}  // namespace vicinity
