#include <cstdlib>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "common/command_line.h"
#include "common/launcher.h"
#include "common/os.h"
#include "common/os_service.h"
#include "common/world_folder.h"
#include "daemon/main/daemon.h"
#include "daemon/main/handover.h"
#include "daemon/monitor/library_logs.h"
#include "daemon/monitor/log_output.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

namespace fs = std::filesystem;

constexpr double kOnDemandIdleSeconds = 30;
constexpr int64_t kClientTimeoutSeconds = 60;
// The client that started it may be waiting in a debugger, and would lose its transient bytes with the
// daemon.
constexpr int64_t kOnDemandClientTimeoutSeconds = 3600;

struct Flags {
  std::string world;
  std::string base;
  std::string listen;
  bool listen_group = false;
  std::string token_file;
  int64_t max_clients = 1024;
  int64_t client_timeout = -1;
  std::string metrics;
  int64_t cache_mib = 8;
  int64_t batch_cache_mib = 128;
  int64_t upload_mib = 2048;
  int64_t max_cache_mib = static_cast<int64_t>(os::PhysicalMemoryBytes() / 2 >> 20);
  double idle_exit = -1;
  int64_t scratch_lease = 24 * 3600;
  double page_out = 30;
  std::string log_level;
  std::string log_format;
  bool on_demand = false;
};

// An option's value, or else its variable's, or else `fallback`.
template <typename T>
absl::StatusOr<T> Choose(const char* option, const std::string& given, const char* variable, T fallback,
                         std::optional<T> (*parse)(std::string_view), const char* choices) {
  const char* inherited = std::getenv(variable);
  const std::string text = given.empty() && inherited != nullptr ? inherited : given;
  if (text.empty()) return fallback;
  if (const std::optional<T> value = parse(text)) return *value;
  return UsageError(
      absl::StrCat(given.empty() ? variable : option, " takes ", choices, ", not \"", text, "\"."));
}

absl::Status Serve(DaemonOptions options) {
  VIC_ASSIGN_OR_RETURN(const std::unique_ptr<World> world,
                       TakeWorld(options.folder, options.pack, options.on_demand));
  if (world == nullptr) return absl::OkStatus();
  VIC_ASSIGN_OR_RETURN(options.socket, SocketPath(options.folder));
  const fs::path log = fs::path(options.socket).replace_extension("log");
  VIC_RETURN_IF_ERROR(
      RunDaemon(*world, options, [&](const std::string& address, const std::string& metrics_url) {
        // Until now standard error was the way to tell the client that started it why it failed.
        if (options.on_demand) LogToFile(log);
        Log(LogLevel::kInfo, absl::StrCat("Serving ", options.folder.string(), " on ", address));
        if (!metrics_url.empty()) Log(LogLevel::kInfo, "Metrics at " + metrics_url);
        // One that a game started has that game's environment.
        if (!options.on_demand) os::NotifySupervisor("READY=1");
      }));
  Log(LogLevel::kInfo, "Stopped");
  if (!options.on_demand) return absl::OkStatus();
  // While the world is locked, no other daemon can have this file.
  FlushLog();
  if (std::error_code ignored; fs::is_empty(log, ignored)) fs::remove(log, ignored);
  return absl::OkStatus();
}

absl::Status Run(const Flags& flags) {
  if (flags.world.empty()) return UsageError("--world needs a folder.");
  if (const absl::Status valid = ValidateAddress(flags.listen); !flags.listen.empty() && !valid.ok()) {
    return UsageError(std::string(valid.message()));
  }
  const bool on_socket = flags.listen.starts_with("unix:");
  if (flags.listen_group && !on_socket) return UsageError("--listen-group needs --listen unix:PATH.");
  if (!flags.token_file.empty() && (flags.listen.empty() || on_socket))
    return UsageError("--token-file needs --listen HOST:PORT. A Unix socket is guarded by its permissions.");
  const size_t colon = flags.metrics.rfind(':');
  if (!flags.metrics.empty() && (colon == 0 || colon == std::string::npos ||
                                 !ValidateAddress("localhost" + flags.metrics.substr(colon)).ok())) {
    return UsageError("--metrics takes HOST:PORT, such as 127.0.0.1:9464, not \"" + flags.metrics + "\".");
  }
  VIC_ASSIGN_OR_RETURN(const LogLevel level, Choose("--log-level", flags.log_level, "VICINITY_LOG_LEVEL",
                                                    flags.on_demand ? LogLevel::kWarning : LogLevel::kInfo,
                                                    ParseLogLevel, "debug, info, warning, error or off"));
  VIC_ASSIGN_OR_RETURN(const LogFormat format, Choose("--log-format", flags.log_format, "VICINITY_LOG_FORMAT",
                                                      LogFormat::kText, ParseLogFormat, "text or json"));
  const double idle_seconds = flags.idle_exit >= 0 ? flags.idle_exit
                              : flags.on_demand    ? kOnDemandIdleSeconds
                                                   : 0;
  const int64_t timeout_seconds = flags.client_timeout >= 0 ? flags.client_timeout
                                  : flags.on_demand         ? kOnDemandClientTimeoutSeconds
                                                            : kClientTimeoutSeconds;
  const DaemonOptions options = {
      .folder = fs::absolute(flags.world),
      .pack = flags.base.empty() ? fs::path() : fs::absolute(flags.base),
      .listen = flags.listen,
      .listen_group = flags.listen_group,
      .token_file = flags.token_file.empty() ? fs::path() : fs::absolute(flags.token_file),
      .max_clients = static_cast<size_t>(flags.max_clients),
      .client_timeout = std::chrono::seconds(timeout_seconds),
      .metrics = flags.metrics,
      .cache_bytes = static_cast<uint64_t>(flags.cache_mib) << 20,
      .batch_cache_bytes = static_cast<uint64_t>(flags.batch_cache_mib) << 20,
      .upload_bytes = static_cast<uint64_t>(flags.upload_mib) << 20,
      .max_cache_bytes = static_cast<uint64_t>(flags.max_cache_mib) << 20,
      .idle_exit = std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(idle_seconds)),
      .scratch_lease = std::chrono::seconds(flags.scratch_lease),
      .page_out = std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(flags.page_out)),
      .on_demand = flags.on_demand};
  if (flags.on_demand) VIC_RETURN_IF_ERROR(os::Detach());
  os::PrepareServerProcess();
  StartLog(level, format);
  if (!flags.on_demand) LogToStandardError();
  CaptureLibraryLogs();

  Log(LogLevel::kInfo, "Starting",
      {{"world", options.folder.string()}, {"version", VICINITY_VERSION}, {"pid", os::ProcessId()}});
  absl::Status status = Serve(options);
  // The usual line of plain text would break a reader of JSON.
  const bool log_failure =
      !status.ok() && format == LogFormat::kJson && !flags.on_demand && LogEnabled(LogLevel::kError);
  if (log_failure) Log(LogLevel::kError, "Cannot start", {{"error", status}});
  FlushLog();
  if (log_failure) std::quick_exit(1);
  return status;
}

}  // namespace
}  // namespace vicinity

int main(int argc, char** argv) {
  vicinity::Flags flags;
  auto program = vicinity::Command::Program("vicinityd", "Owns a world and streams it to games.",
                                            "vicinityd --world island --metrics 127.0.0.1:9464");
  program.Option("-w,--world", "DIR", flags.world, "The world. A new or empty folder becomes one.");
  program.Require("--world");
  program.Option("--base", "PACK", flags.base,
                 "Play on this pack. The world then holds only overlays, and remembers it.");
  program.Option("--listen", "ADDRESS", flags.listen,
                 "Also listen on unix:PATH or a loopback HOST:PORT. Port 0 picks a free one.");
  program.Flag("--listen-group", flags.listen_group, "Let this user's group use the socket of --listen too.");
  program.Option("--token-file", "FILE", flags.token_file,
                 "The token that TCP clients need; made if missing. Default: a new one at each start, which "
                 "only this user's clients find.");
  program.Option("--max-clients", "N", flags.max_clients, 1, 65536,
                 "Refuse clients past this many. Default 1024.");
  program.Option(
      "--client-timeout", "SECONDS", flags.client_timeout, 0, 1'000'000,
      "Drop a client that has been frozen for this long; 0 is never. Default 60, or 3600 with --on-demand.");
  program.Option("--metrics", "HOST:PORT", flags.metrics,
                 "Serve Prometheus metrics over HTTP. Port 0 picks a free one.");
  program.Option("--cache", "MIB", flags.cache_mib, 0, 1 << 24,
                 "The payload cache that clients share. Default 8.");
  program.Option("--max-cache", "MIB", flags.max_cache_mib, 0, 1 << 24,
                 "How far clients in RAM-resident mode may raise it. Default: half the memory.");
  program.Option("--batch-cache", "MIB", flags.batch_cache_mib, 0, 1 << 24,
                 "The cache of baked batches of instances. Default 128.");
  program.Option("--upload-memory", "MIB", flags.upload_mib, 1, 1 << 24,
                 "For large edits and imported overlays that are still arriving, together. Default 2048.");
  program.Option("--idle-exit", "SECONDS", flags.idle_exit, 0, 1e9,
                 "Exit after this long without a client; 0 is never. Default 0, or 30 with --on-demand.");
  program.Option(
      "--scratch-lease", "SECONDS", flags.scratch_lease, 1, 1'000'000'000,
      "How long the scratch overlay of a game that crashed or was cut off is kept. Default 86400.");
  program.Option("--page-out", "SECONDS", flags.page_out, 0, 1e6,
                 "How long objects that no viewer needs stay in memory. Default 30.");
  program.Option("--log-level", "LEVEL", flags.log_level,
                 "debug, info, warning, error or off. Default: $VICINITY_LOG_LEVEL, else info, or warning "
                 "with --on-demand.");
  program.Option("--log-format", "FORMAT", flags.log_format,
                 "text or json. Default: $VICINITY_LOG_FORMAT, else text.");
  program.Flag(
      "--on-demand", flags.on_demand,
      "Go into the background, and succeed if the world has a daemon already. How clients start it.");
  program.Action([&] { return vicinity::Run(flags); });
  // The world is closed by now. Static destructors would race with the threads of gRPC and the metrics
  // server.
  const int status = program.Run(argc, argv);
  std::cout.flush();
  std::quick_exit(status);
}
