#include <algorithm>
#include <iostream>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/daemon_calls.h"
#include "cli/inspect/interrupt.h"
#include "cli/inspect/trace.h"
#include "cli/inspect/trace_player.h"
#include "cli/output.h"
#include "cli/probe/events.h"
#include "cli/probe/replies.h"
#include "cli/sdk_client.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kFrame = std::chrono::microseconds(16667);
constexpr auto kPatience = std::chrono::seconds(120);

absl::Status CheckOverlay(const Globals& globals, const std::string& name) {
  v1::OpenOverlayRequest request;
  request.set_name(name);
  return WithEditClient(globals,
                        [&](EditClient& daemon, const v1::Attempt&) { return daemon.Open(request); });
}

// A replay creates no overlay.
std::string OverlayFor(const Globals& globals, const ReplayOptions& options, const std::string& recorded) {
  if (!options.overlay.empty() || recorded.empty()) return options.overlay;
  if (CheckOverlay(globals, recorded).ok()) return recorded;
  Warn(absl::StrCat("This world has no overlay \"", PlainText(recorded), "\", so the replay sees the base."));
  return "";
}

class Replay {
 public:
  Replay(const Globals& globals, const ReplayOptions& options) : globals_(globals), options_(options) {}

  absl::Status Connect(ClientOptions recorded) {
    recorded.world = globals_.world;
    recorded.address = globals_.address;
    recorded.base = globals_.base;
    recorded.name = "replay";
    recorded.overlay = overlay_ = OverlayFor(globals_, options_, recorded.overlay);
    std::string error;
    client_ = Client::Connect(recorded, &error);
    if (client_ == nullptr) return absl::InvalidArgumentError(error);
    stage_.emplace(Stage{*client_, [this](const std::string& name) {
                           const std::string next = OverlayFor(globals_, options_, name);
                           if (std::exchange(overlay_, next) != next)
                             client_->SwitchOverlay(next.empty() ? nullptr : next.c_str());
                         }});
    return Settle();
  }

  absl::Status Play(const std::vector<TraceStep>& steps) {
    const Clock::time_point began = Clock::now();
    for (auto next = steps.begin();
         next != steps.end() && next->seconds <= options_.until && !Interrupted();) {
      const double elapsed = std::chrono::duration<double>(Clock::now() - began).count();
      seconds_ = std::min({options_.speed > 0 ? elapsed * options_.speed : next->seconds, options_.until,
                           steps.back().seconds});
      for (; next != steps.end() && next->seconds <= seconds_; ++next) {
        if (const absl::Status done = next->act(*stage_); !done.ok())
          return absl::InvalidArgumentError(
              absl::StrCat(PlainText(options_.file), ": Line ", next->line, ": ", done.message()));
      }
      stage_->DropStale();
      VIC_RETURN_IF_ERROR(options_.speed > 0 ? Poll() : Settle());
      ++frames_;
      frames_not_ready_ += std::ranges::any_of(stage_->actors,
                                               [](const auto& entry) {
                                                 return entry.second.placed && !entry.second.viewer.ready();
                                               })
                               ? 1
                               : 0;
      if (options_.speed > 0) std::this_thread::sleep_for(kFrame);
    }
    return Settle();
  }

  absl::Status Report() const {
    const Stats stats = client_->stats();
    if (globals_.json || options_.events) {
      return Print(Json::Object({{"seconds", seconds_},
                                 {"frames", frames_},
                                 {"frames_not_ready", frames_not_ready_},
                                 {"errors", errors_},
                                 {"went_over_budget", over_budget_},
                                 {"stats", StatsJson(stats)}})
                       .Line());
    }
    return Print(
        Field("Replayed", absl::StrFormat("%.1f s in %s", seconds_, FormatCount(frames_, "frame"))) +
        Field("Not ready", FormatCount(frames_not_ready_, "frame")) +
        Field("Traffic", absl::StrFormat("%d loads, %d updates, %d unloads, %s", stats.loads, stats.updates,
                                         stats.unloads, FormatBytes(stats.received_bytes))) +
        Field("Errors", absl::StrCat(errors_)) + Field("Over budget", over_budget_ ? "yes" : "never"));
  }

  absl::Status Hold() {
    std::cerr << "Holding as client \"replay\". Ctrl-C ends it.\n";
    while (!Interrupted()) {
      client_->Wait(std::chrono::milliseconds(50));
      VIC_RETURN_IF_ERROR(Poll());
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Poll() {
    std::string lines;
    for (const Event& event : client_->Poll()) {
      if (event.type == VIC_EVENT_DISCONNECTED && event.result != VIC_ERROR_UNAVAILABLE)
        return absl::FailedPreconditionError(event.message);
      errors_ += event.type == VIC_EVENT_ERROR ? 1 : 0;
      over_budget_ |= event.type == VIC_EVENT_OVER_BUDGET;
      if (event.type == VIC_EVENT_ERROR || event.type == VIC_EVENT_OVER_BUDGET)
        Warn(absl::StrFormat("At %.2f s: %s", seconds_, event.message));
      if (!options_.events) continue;
      const auto actor = std::ranges::find_if(
          stage_->actors, [&](const auto& entry) { return entry.second.viewer.Is(event.viewer); });
      Json line = Json::Object({{"t", seconds_}});
      line.SetAll(EventJson(event, actor != stage_->actors.end() ? actor->second.name : ""));
      lines += line.Line();
    }
    return lines.empty() ? absl::OkStatus() : Print(lines);
  }

  absl::Status Settle() {
    client_->Sync();
    for (const Clock::time_point deadline = Clock::now() + kPatience; Clock::now() < deadline;) {
      VIC_RETURN_IF_ERROR(Poll());
      if (client_->stats().settled != 0 || Interrupted()) return absl::OkStatus();
      client_->Wait(std::chrono::milliseconds(50));
    }
    return absl::DeadlineExceededError(absl::StrFormat(
        "At %.2f s of the trace, the client did not settle within %d s.", seconds_, kPatience.count()));
  }

  const Globals& globals_;
  const ReplayOptions& options_;
  std::unique_ptr<Client> client_;
  std::optional<Stage> stage_;
  std::string overlay_;
  double seconds_ = 0;
  uint64_t frames_ = 0;
  uint64_t frames_not_ready_ = 0;
  uint64_t errors_ = 0;
  bool over_budget_ = false;
};

}  // namespace

absl::Status ReplayTrace(const Globals& globals, const ReplayOptions& options) {
  VIC_RETURN_IF_ERROR(globals.CheckTarget());
  VIC_ASSIGN_OR_RETURN(const Trace trace, ReadTrace(options.file));
  VIC_RETURN_IF_ERROR(options.overlay.empty() ? GetStatus(globals).status()
                                              : CheckOverlay(globals, options.overlay));
  CatchInterrupt();
  Replay replay(globals, options);
  VIC_RETURN_IF_ERROR(replay.Connect(trace.options));
  VIC_RETURN_IF_ERROR(replay.Play(trace.steps));
  VIC_RETURN_IF_ERROR(replay.Report());
  return options.hold ? replay.Hold() : absl::OkStatus();
}

}  // namespace vicinity::cli
