// Where the log goes. Without StartLog(), warnings and errors are written straight to standard error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "daemon/monitor/log.h"

namespace vicinity {

enum class LogFormat : uint8_t { kText, kJson };

std::optional<LogLevel> ParseLogLevel(std::string_view name);
std::optional<LogFormat> ParseLogFormat(std::string_view name);

// Starts the thread that writes, so it comes after os::Detach(). Lines wait for one of the next two calls.
void StartLog(LogLevel level, LogFormat format);
void LogToStandardError();
// Does os::FinishDetach(). What `file` held before, or holds once it is full, moves to FILE.1.
void LogToFile(const std::filesystem::path& file);

// Waits until the lines so far are written, but only briefly if nothing reads them. Any thread.
void FlushLog();

}  // namespace vicinity
