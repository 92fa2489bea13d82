#include "daemon/monitor/library_logs.h"

#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>

#include <cstdlib>

#include "absl/strings/match.h"
#include "daemon/monitor/log_output.h"

namespace vicinity {
namespace {

void LogGrpc(gpr_log_func_args* line) {
  Log(line->severity == GPR_LOG_SEVERITY_ERROR ? LogLevel::kError : LogLevel::kDebug, "gRPC",
      {{"text", line->message}});
  // It aborts next.
  if (absl::StartsWithIgnoreCase(line->message, "assertion failed")) FlushLog();
}

void LogProtobuf(google::protobuf::LogLevel level, const char*, int, const std::string& text) {
  const bool fatal = level == google::protobuf::LOGLEVEL_FATAL;
  // Its errors are about what a client sent.
  const LogLevel ours = level == google::protobuf::LOGLEVEL_INFO ? LogLevel::kDebug : LogLevel::kWarning;
  Log(fatal ? LogLevel::kError : ours, "Protobuf", {{"text", text}});
  if (fatal) FlushLog();
}

}  // namespace

void CaptureLibraryLogs() {
  gpr_set_log_function(LogGrpc);
  if (LogEnabled(LogLevel::kDebug) && std::getenv("GRPC_VERBOSITY") == nullptr)
    gpr_set_log_verbosity(GPR_LOG_SEVERITY_DEBUG);
  google::protobuf::SetLogHandler(LogProtobuf);
}

}  // namespace vicinity
