#include "cli/output.h"

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <system_error>

#include "absl/strings/str_format.h"
#include "common/os.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr char kEraseToEnd[] = "\x1b[K";
// A line that wrapped could not be redrawn.
constexpr size_t kTerminalColumns = 79;

}  // namespace

absl::Status Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return absl::OkStatus();
  }
  return absl::DataLossError("Cannot write the output: " + std::generic_category().message(errno) + ".");
}

void Warn(std::string_view message) { absl::FPrintF(stderr, "vicinity: warning: %s\n", PlainText(message)); }

std::string Field(std::string_view name, std::string_view value) {
  return absl::StrFormat("%-14s%s\n", PlainText(name), PlainText(value));
}

std::string FormatMetres(double metres) {
  return std::abs(metres) < 1000 ? absl::StrFormat("%.4g m", metres)
                                 : absl::StrFormat("%.1f km", metres / 1000);
}

std::string FormatCount(uint64_t count, std::string_view noun) {
  return absl::StrFormat("%d %s%s", count, std::string(noun), count == 1 ? "" : "s");
}

ProgressLine::ProgressLine(WhenPiped when_piped) : terminal_(os::StandardErrorIsTerminal()) {
  if (terminal_) return;
  due_ = when_piped == WhenPiped::kSilent ? Clock::time_point::max() : Clock::now() + std::chrono::seconds(1);
}

ProgressLine::~ProgressLine() {
  if (terminal_ && shown_) absl::FPrintF(stderr, "\r%s", kEraseToEnd);
}

bool ProgressLine::Due() const { return Clock::now() >= due_; }

void ProgressLine::Show(std::string_view text) {
  if (terminal_) {
    absl::FPrintF(stderr, "\r%s%s", PlainText(text, kTerminalColumns), kEraseToEnd);
  } else {
    absl::FPrintF(stderr, "%s\n", PlainText(text));
  }
  shown_ = true;
  due_ = Clock::now() + std::chrono::milliseconds(terminal_ ? 100 : 1000);
}

void ProgressLine::ShowBar(std::string_view activity, double share) {
  if (!Due()) return;
  constexpr int kWidth = 40;
  Show(absl::StrFormat("%-10s [%-*s] %3.0f%%", std::string(activity), kWidth,
                       std::string(static_cast<size_t>(share * kWidth), '#'), share * 100));
}

}  // namespace vicinity::cli
