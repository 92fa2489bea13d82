#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace vicinity {

// The libuv loop that owns all streaming state, with its timers, signals and worker threads.
class Loop {
 public:
  using Task = std::function<void()>;

  // `on_lag` hears, on the loop thread, how long posted tasks waited.
  explicit Loop(std::function<void(std::chrono::duration<double>)> on_lag);
  ~Loop();

  // Returns once Quit() has been called and all offloaded work is done. The calling thread is the loop
  // thread.
  void Run();

  // ---- Any thread

  // Runs `task` on the loop thread, in order. Dropped after Quit().
  void Post(Task task);
  // The same, but waits. Returns whether it ran. Not from the loop thread.
  bool Call(const Task& task);

  // ---- Loop thread

  // Runs `work` on a worker thread, and then `done` here.
  void Offload(Task work, Task done);
  // For SIGTERM, SIGINT and SIGHUP.
  void OnStopSignal(Task task);
  // There is one timer; setting it again replaces it.
  void SetTimer(std::chrono::milliseconds delay, Task task);
  // Any number of these may wait. Dropped after Quit().
  void After(std::chrono::steady_clock::duration delay, Task task);
  void Quit();

 private:
  struct State;
  const std::unique_ptr<State> state_;
};

}  // namespace vicinity
