// Results go to standard output; warnings and progress go to standard error.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace vicinity::cli {

// Writes to standard output and flushes it.
absl::Status Print(std::string_view text);

void Warn(std::string_view message);

// One line of a report, with the values of all lines in one column.
std::string Field(std::string_view name, std::string_view value);

// "250 m", "79.5 km".
std::string FormatMetres(double metres);
// "1 region", "25 regions".
std::string FormatCount(uint64_t count, std::string_view noun);

// A line that is redrawn in place on a terminal, and erased on destruction.
class ProgressLine {
 public:
  enum class WhenPiped { kSilent, kLinePerSecond };

  explicit ProgressLine(WhenPiped when_piped = WhenPiped::kSilent);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  // Whether it is time for another Show().
  bool Due() const;
  void Show(std::string_view text);
  // Shows a bar, if it is due. `share` is from 0 to 1.
  void ShowBar(std::string_view activity, double share);

 private:
  bool terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace vicinity::cli
