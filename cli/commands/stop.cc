#include "absl/strings/str_cat.h"
#include "cli/commands/commands.h"
#include "cli/daemon_calls.h"
#include "cli/json.h"
#include "cli/output.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

absl::Status Stop(const Globals& globals) {
  VIC_ASSIGN_OR_RETURN(const std::optional<uint32_t> pid, StopDaemon(globals));
  if (globals.json) {
    return Print(Json::Object({{"stopped", pid.has_value()}, {"pid", pid ? Json(*pid) : nullptr}}).Line());
  }
  return Print(pid ? absl::StrCat("Stopped the daemon, process ", *pid, ".\n") : "No daemon was running.\n");
}

}  // namespace

void AddStop(Command& program, const Globals& globals) {
  program
      .Subcommand("stop", "Stop the daemon, if there is one, and wait until it is gone",
                  "vicinity -w island stop")
      .Action([&globals] { return Stop(globals); });
}

}  // namespace vicinity::cli
