#include "daemon/server/baker.h"

#include <chrono>
#include <utility>

#include "common/os.h"
#include "daemon/monitor/instruments.h"

namespace vicinity {

Baker::Baker() : thread_([this] { Work(); }) {}

Baker::~Baker() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Baker::Add(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  jobs_.emplace_back([job = std::move(job), added = std::chrono::steady_clock::now()] {
    ObserveBakeWait(std::chrono::steady_clock::now() - added);
    job();
  });
  changed_.notify_all();
}

size_t Baker::unfinished() const {
  const std::lock_guard lock(mutex_);
  return jobs_.size() + (running_ ? 1 : 0);
}

void Baker::Work() {
  os::NameThread("bake");
  os::LowerThreadPriority();
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return stopping_ || !jobs_.empty(); });
    if (stopping_) return;
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    running_ = true;
    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();
    running_ = false;
  }
}

}  // namespace vicinity
