#include "daemon/monitor/log.h"

#include <spdlog/async_logger.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/details/thread_pool.h>
#include <spdlog/sinks/base_sink.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <map>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "common/os.h"
#include "daemon/monitor/instruments.h"
#include "daemon/monitor/log_output.h"
#include "proto/text.h"

namespace vicinity {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::array kLevelNames = {"debug", "info", "warning", "error", "off"};
constexpr size_t kMaxValueBytes = 1024;
constexpr size_t kQueueLines = 1024;
constexpr uint64_t kMaxFileBytes = 1 << 20;
constexpr auto kLongestFlush = std::chrono::seconds(2);
// Of one warning or error.
constexpr uint64_t kLinesInPeriod = 20;
constexpr auto kPeriod = std::chrono::seconds(10);

// PlainText() leaves in Unicode's line and paragraph separators, at which some readers end a line.
std::string OneLine(std::string_view text, size_t max_bytes = kMaxValueBytes) {
  return absl::StrReplaceAll(PlainText(text, max_bytes), {{"\u2028", "?"}, {"\u2029", "?"}});
}

std::string Quoted(const std::string& line) {
  return absl::StrCat("\"", absl::StrReplaceAll(line, {{"\\", "\\\\"}, {"\"", "\\\""}}), "\"");
}

std::string FormatLine(LogFormat format, LogLevel level, std::string_view message,
                       const std::vector<LogField>& fields) {
  const std::string time = absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone());
  const char* level_name = kLevelNames[static_cast<size_t>(level)];
  if (format == LogFormat::kJson) {
    std::string line = absl::StrCat(R"({"time":")", time, R"(","level":")", level_name, R"(","message":)",
                                    Quoted(OneLine(message, SIZE_MAX)));
    for (const LogField& field : fields)
      absl::StrAppend(&line, ",\"", field.name,
                      "\":", field.number ? field.value : Quoted(OneLine(field.value)));
    return line + "}\n";
  }
  std::string line = absl::StrCat(time, " ", level_name, " ", OneLine(message, SIZE_MAX));
  for (const LogField& field : fields) {
    const std::string value = OneLine(field.value);
    const bool bare = !value.empty() && value.find_first_of(" =\"\\") == std::string::npos;
    absl::StrAppend(&line, " ", field.name, "=", bare ? value : Quoted(value));
  }
  return line + "\n";
}

// Any thread.
class Throttle {
 public:
  // Empty if the line is to be left out. Otherwise, how many were since the last that was not.
  std::optional<uint64_t> Admit(std::string_view message) {
    const std::lock_guard lock(mutex_);
    Period& period = periods_[std::string(message)];
    if (const Clock::time_point now = Clock::now(); now >= period.end) {
      period.end = now + kPeriod;
      period.lines = 0;
    }
    if (++period.lines <= kLinesInPeriod) return std::exchange(period.skipped, 0);
    ++period.skipped;
    return std::nullopt;
  }

 private:
  struct Period {
    Clock::time_point end;
    uint64_t lines = 0;
    uint64_t skipped = 0;
  };

  std::mutex mutex_;
  std::map<std::string, Period> periods_;
};

void MoveToOlderFile(const fs::path& file) {
  if (std::error_code error; fs::file_size(file, error) > 0 && !error)
    fs::rename(file, fs::path(file).concat(".1"), error);
}

// Writes to standard error even when that is a file, so that what a crash prints lands beside the last lines.
class Sink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  // `file` is empty unless standard error is one of ours.
  void Open(const fs::path& file) {
    const std::lock_guard lock(state_mutex_);
    file_ = file;
    open_ = true;
    changed_.notify_all();
  }

  void AwaitOpen() {
    std::unique_lock lock(state_mutex_);
    changed_.wait(lock, [&] { return open_; });
  }

  void Flush(spdlog::logger& logger) {
    std::unique_lock lock(state_mutex_);
    if (!open_) return;
    logger.flush();
    changed_.wait_for(lock, kLongestFlush,
                      [&, ticket = ++flushes_asked_] { return flushes_done_ >= ticket; });
  }

 private:
  void sink_it_(const spdlog::details::log_msg& line) override {
    file_bytes_ += line.payload.size();
    if (!file_.empty() && file_bytes_ > kMaxFileBytes) {
      MoveToOlderFile(file_);
      os::FinishDetach(file_);
      file_bytes_ = line.payload.size();
    }
    std::fwrite(line.payload.data(), 1, line.payload.size(), stderr);
  }

  void flush_() override {
    const std::lock_guard lock(state_mutex_);
    ++flushes_done_;
    changed_.notify_all();
  }

  fs::path file_;
  uint64_t file_bytes_ = 0;
  std::mutex state_mutex_;
  std::condition_variable changed_;
  bool open_ = false;
  uint64_t flushes_asked_ = 0;
  uint64_t flushes_done_ = 0;
};

std::shared_ptr<spdlog::details::thread_pool> StartQueue(const std::shared_ptr<Sink>& sink) {
  return std::make_shared<spdlog::details::thread_pool>(kQueueLines, 1, [sink] {
    os::NameThread("log");
    sink->AwaitOpen();
  });
}

// A reader that stalls must cost old lines, and never the time of the thread that logs.
struct Output {
  void Write(const std::string& line) {
    logger->log(spdlog::level::info, spdlog::string_view_t(line));
    const size_t lost = queue->overrun_counter();
    const std::lock_guard lock(mutex);
    if (lost > counted) CountDroppedLogLines(lost - std::exchange(counted, lost));
  }

  const LogFormat format;
  const std::shared_ptr<Sink> sink = std::make_shared<Sink>();
  const std::shared_ptr<spdlog::details::thread_pool> queue = StartQueue(sink);
  const std::shared_ptr<spdlog::async_logger> logger =
      std::make_shared<spdlog::async_logger>("", sink, queue, spdlog::async_overflow_policy::overrun_oldest);
  std::mutex mutex;
  size_t counted = 0;
};

std::atomic<LogLevel> least_level = LogLevel::kWarning;
// Never deleted, as gRPC's threads may log until the process ends.
std::atomic<Output*> output = nullptr;

}  // namespace

std::optional<LogLevel> ParseLogLevel(std::string_view name) {
  const auto* found = std::ranges::find(kLevelNames, name == "warn" ? "warning" : name);
  if (found == kLevelNames.end()) return std::nullopt;
  return static_cast<LogLevel>(found - kLevelNames.begin());
}

std::optional<LogFormat> ParseLogFormat(std::string_view name) {
  if (name != "text" && name != "json") return std::nullopt;
  return name == "json" ? LogFormat::kJson : LogFormat::kText;
}

void StartLog(LogLevel level, LogFormat format) {
  output = new Output{.format = format};
  least_level = level;
}

void LogToStandardError() { output.load()->sink->Open({}); }

void LogToFile(const fs::path& file) {
  // A game restarts a daemon that crashed at once, which must not cost the record of the crash.
  MoveToOlderFile(file);
  os::FinishDetach(file);
  output.load()->sink->Open(file);
}

void FlushLog() {
  if (Output* out = output) out->sink->Flush(*out->logger);
}

bool LogEnabled(LogLevel level) { return level >= least_level; }

void Log(LogLevel level, std::string_view message, const std::vector<LogField>& fields) {
  if (!LogEnabled(level)) return;
  static auto& throttle = *new Throttle();
  const std::optional<uint64_t> skipped = level >= LogLevel::kWarning ? throttle.Admit(message) : 0;
  if (!skipped) return CountDroppedLogLines(1);
  std::vector<LogField> all = fields;
  if (*skipped > 0) all.emplace_back("skipped", *skipped);
  if (Output* out = output) return out->Write(FormatLine(out->format, level, message, all));
  std::fputs(FormatLine(LogFormat::kText, level, message, all).c_str(), stderr);
}

}  // namespace vicinity
