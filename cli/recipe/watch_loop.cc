#include "cli/recipe/watch_loop.h"

#include <uv.h>

#include <array>
#include <csignal>

#include "absl/strings/str_cat.h"

namespace vicinity::cli {
namespace {

constexpr std::array kStopSignals = {SIGINT, SIGTERM};

}  // namespace

struct WatchLoop::State {
  template <typename Handle>
  static State& Of(Handle* handle) {
    return *static_cast<State*>(handle->loop->data);
  }

  void Wake() {
    woken = true;
    uv_stop(&loop);
  }

  uv_loop_t loop{};
  uv_timer_t timer{};
  uv_work_t request{};
  std::array<uv_signal_t, kStopSignals.size()> signals{};
  std::function<void()> work;
  bool open = false;
  bool woken = false;
  bool stopped = false;
};

WatchLoop::WatchLoop() : state_(std::make_unique<State>()) {}

absl::StatusOr<std::unique_ptr<WatchLoop>> WatchLoop::Make() {
  std::unique_ptr<WatchLoop> made(new WatchLoop());
  State& state = *made->state_;
  if (const int error = uv_loop_init(&state.loop); error != 0) {
    return absl::ResourceExhaustedError(absl::StrCat("Cannot watch files: ", uv_strerror(error), "."));
  }
  state.open = true;
  state.loop.data = &state;
  uv_timer_init(&state.loop, &state.timer);
  const auto on_signal = [](uv_signal_t* signal, int) {
    State::Of(signal).stopped = true;
    State::Of(signal).Wake();
  };
  for (size_t i = 0; i < kStopSignals.size(); ++i) {
    uv_signal_init(&state.loop, &state.signals[i]);
    uv_signal_start(&state.signals[i], on_signal, kStopSignals[i]);
  }
  return made;
}

WatchLoop::~WatchLoop() {
  if (!state_->open) return;
  const auto close = [](uv_handle_t* handle, void*) {
    if (uv_is_closing(handle) == 0) uv_close(handle, nullptr);
  };
  uv_walk(&state_->loop, close, nullptr);
  while (uv_run(&state_->loop, UV_RUN_DEFAULT) != 0) {
  }
  uv_loop_close(&state_->loop);
}

bool WatchLoop::Run(std::function<void()> work) {
  state_->work = std::move(work);
  uv_queue_work(
      &state_->loop, &state_->request, [](uv_work_t* request) { State::Of(request).work(); },
      [](uv_work_t* request, int) { State::Of(request).Wake(); });
  return Spin();
}

bool WatchLoop::Wait(std::chrono::milliseconds time, const std::vector<std::string>& folders) {
  // Made anew each time, as a watch stays with a folder that has been replaced.
  std::vector<uv_fs_event_t*> watches;
  for (const std::string& folder : folders) {
    uv_fs_event_t* watch = watches.emplace_back(new uv_fs_event_t{});
    uv_fs_event_init(&state_->loop, watch);
    uv_fs_event_start(
        watch, [](uv_fs_event_t* event, const char*, int, int) { State::Of(event).Wake(); }, folder.c_str(),
        0);
  }
  uv_update_time(&state_->loop);
  uv_timer_start(&state_->timer, [](uv_timer_t* timer) { State::Of(timer).Wake(); }, time.count(), 0);
  const bool going_on = Spin();
  uv_timer_stop(&state_->timer);
  for (uv_fs_event_t* watch : watches) {
    uv_close(reinterpret_cast<uv_handle_t*>(watch),
             [](uv_handle_t* closed) { delete reinterpret_cast<uv_fs_event_t*>(closed); });
  }
  return going_on;
}

bool WatchLoop::Spin() {
  state_->woken = false;
  while (!state_->woken && !state_->stopped) uv_run(&state_->loop, UV_RUN_DEFAULT);
  return !state_->stopped;
}

}  // namespace vicinity::cli
