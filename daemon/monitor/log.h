// The daemon's log; docs/monitoring.md describes its lines. Any thread.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace vicinity {

enum class LogLevel : uint8_t { kDebug, kInfo, kWarning, kError, kOff };

// Text may hold any bytes, and be of any length.
struct LogField {
  LogField(const char* key, std::string_view text) : name(key), value(text) {}
  LogField(const char* key, const absl::Status& status) : name(key), value(status.message()) {}
  LogField(const char* key, std::integral auto count)
      : name(key), value(std::to_string(count)), number(true) {}
  LogField(const char* key, std::floating_point auto real)
      : name(key), value(std::to_string(real)), number(true) {}

  const char* name;
  std::string value;
  bool number = false;
};

bool LogEnabled(LogLevel level);

// Never waits for the output. Warnings and errors that repeat are thinned out by `message`, so theirs must be
// a constant, with all that varies in `fields`.
void Log(LogLevel level, std::string_view message, const std::vector<LogField>& fields = {});

}  // namespace vicinity
