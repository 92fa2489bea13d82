#pragma once

#include <chrono>
#include <memory>

#include "absl/status/statusor.h"
#include "cli/inspect/frame.h"

namespace vicinity::cli {

// The whole terminal, through ncurses, until it is destroyed or a signal ends the process.
class Terminal {
 public:
  // Other keys are their characters.
  enum Key : int { kNone = -1, kUp = -2, kDown = -3, kResized = -4 };

  static absl::StatusOr<std::unique_ptr<Terminal>> Open();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  int columns() const;
  int rows() const;
  void Draw(const Frame& frame);
  int AwaitKey(std::chrono::milliseconds patience);

 private:
  Terminal() = default;

  bool colour_ = false;
};

}  // namespace vicinity::cli
