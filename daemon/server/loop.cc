#include "daemon/server/loop.h"

#include <uv.h>

#include <array>
#include <csignal>
#include <future>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

namespace vicinity {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::array kStopSignals = {SIGTERM, SIGINT, SIGHUP};

struct Work {
  uv_work_t request{};
  Loop::Task work;
  Loop::Task done;
};

}  // namespace

struct Loop::State {
  template <typename Handle>
  static State& Of(Handle* handle) {
    return *static_cast<State*>(handle->loop->data);
  }

  void RunPosted() {
    std::unique_lock lock(mutex);
    const std::vector<Task> tasks = std::exchange(posted, {});
    const Clock::time_point since = first_posted;
    lock.unlock();
    if (!tasks.empty()) on_lag(Clock::now() - since);
    for (const Task& task : tasks) task();
  }

  void RunDelayed() {
    const Clock::time_point now = Clock::now();
    while (!delayed.empty() && delayed.begin()->first <= now) delayed.extract(delayed.begin()).mapped()();
    SetAlarm();
  }

  void SetAlarm() {
    if (delayed.empty()) return;
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(delayed.begin()->first - Clock::now());
    uv_update_time(&loop);
    uv_timer_start(
        &alarm, [](uv_timer_t* handle) { Of(handle).RunDelayed(); }, std::max<int64_t>(1, wait.count()), 0);
  }

  uv_loop_t loop{};
  uv_async_t wake{};
  uv_timer_t timer{};
  uv_timer_t alarm{};
  std::multimap<Clock::time_point, Task> delayed;
  std::array<uv_signal_t, kStopSignals.size()> signals{};
  std::function<void(std::chrono::duration<double>)> on_lag;
  Task on_timer;
  Task on_signal;

  std::mutex mutex;
  std::vector<Task> posted;
  Clock::time_point first_posted;
  bool closed = false;
};

Loop::Loop(std::function<void(std::chrono::duration<double>)> on_lag) : state_(std::make_unique<State>()) {
  state_->on_lag = std::move(on_lag);
  uv_loop_init(&state_->loop);
  state_->loop.data = state_.get();
  uv_async_init(&state_->loop, &state_->wake, [](uv_async_t* wake) { State::Of(wake).RunPosted(); });
  uv_timer_init(&state_->loop, &state_->timer);
  uv_timer_init(&state_->loop, &state_->alarm);
  for (uv_signal_t& signal : state_->signals) uv_signal_init(&state_->loop, &signal);
}

Loop::~Loop() {
  Quit();
  uv_walk(&state_->loop, [](uv_handle_t* handle, void*) { uv_close(handle, nullptr); }, nullptr);
  Run();
  uv_loop_close(&state_->loop);
}

void Loop::Run() { uv_run(&state_->loop, UV_RUN_DEFAULT); }

void Loop::Post(Task task) {
  const std::lock_guard lock(state_->mutex);
  if (state_->closed) return;
  if (state_->posted.empty()) state_->first_posted = Clock::now();
  state_->posted.push_back(std::move(task));
  uv_async_send(&state_->wake);
}

bool Loop::Call(const Task& task) {
  // A task that is dropped breaks its promise, which ends the wait too.
  bool ran = false;
  auto promise = std::make_shared<std::promise<void>>();
  const std::future<void> future = promise->get_future();
  Post([&, promise = std::move(promise)] {
    task();
    ran = true;
    promise->set_value();
  });
  future.wait();
  return ran;
}

void Loop::Offload(Task work, Task done) {
  auto* job = new Work{.work = std::move(work), .done = std::move(done)};
  job->request.data = job;
  uv_queue_work(
      &state_->loop, &job->request, [](uv_work_t* request) { static_cast<Work*>(request->data)->work(); },
      [](uv_work_t* request, int) { std::unique_ptr<Work>(static_cast<Work*>(request->data))->done(); });
}

void Loop::OnStopSignal(Task task) {
  state_->on_signal = std::move(task);
  for (size_t i = 0; i < kStopSignals.size(); ++i) {
    uv_signal_start(
        &state_->signals[i], [](uv_signal_t* signal, int) { State::Of(signal).on_signal(); },
        kStopSignals[i]);
  }
}

void Loop::SetTimer(std::chrono::milliseconds delay, Task task) {
  state_->on_timer = std::move(task);
  uv_update_time(&state_->loop);
  uv_timer_start(
      &state_->timer, [](uv_timer_t* timer) { std::exchange(State::Of(timer).on_timer, nullptr)(); },
      delay.count(), 0);
}

void Loop::After(Clock::duration delay, Task task) {
  if (state_->closed) return;
  state_->delayed.emplace(Clock::now() + delay, std::move(task));
  state_->SetAlarm();
}

void Loop::Quit() {
  {
    const std::lock_guard lock(state_->mutex);
    state_->closed = true;
    state_->posted.clear();
  }
  state_->delayed.clear();
  // The handles stay open, so that a second signal cannot cut the closing of the database short.
  uv_walk(&state_->loop, [](uv_handle_t* handle, void*) { uv_unref(handle); }, nullptr);
}

}  // namespace vicinity
