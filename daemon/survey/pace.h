#pragma once

#include <chrono>
#include <functional>
#include <utility>

#include "absl/status/status.h"

namespace vicinity::survey {

// Counts a survey's work, tells its caller how far it is, and learns when that has gone. One thread.
class Pace {
 public:
  // Returns whether to go on.
  using Report = std::function<bool(const char* activity, double share)>;

  explicit Pace(Report report) : report_(std::move(report)) {}

  // A unit is about a microsecond. Counting rather than timing gives the same survey on every machine.
  void Spend(double work) { spent_ += work; }
  double spent() const { return spent_; }

  void Note(const char* activity, double share) {
    activity_ = activity;
    share_ = share;
  }

  // Cancelled from the moment that the caller is known to have gone. Call it often.
  absl::Status Check() {
    if (const auto now = std::chrono::steady_clock::now(); !cancelled_ && now >= due_) {
      due_ = now + std::chrono::milliseconds(100);
      cancelled_ = !report_(activity_, share_);
    }
    return cancelled_ ? absl::CancelledError("The survey was cancelled.") : absl::OkStatus();
  }

 private:
  const Report report_;
  double spent_ = 0;
  const char* activity_ = "Reading";
  double share_ = 0;
  std::chrono::steady_clock::time_point due_;
  bool cancelled_ = false;
};

}  // namespace vicinity::survey
