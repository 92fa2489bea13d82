#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "cli/commands/commands.h"
#include "cli/daemon_calls.h"
#include "cli/json.h"
#include "cli/output.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

// Maps each series, written as in the text, to its value.
Json MetricsJson(const std::string& text) {
  Json series = Json::Object();
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    const size_t space = line.rfind(' ');
    double value = 0;
    if (line[0] != '#' && space != absl::string_view::npos &&
        absl::SimpleAtod(line.substr(space + 1), &value)) {
      series.Set(std::string(line.substr(0, space)), value);
    }
  }
  return Json::Object({{"metrics", series}});
}

}  // namespace

void AddMetrics(Command& program, const Globals& globals) {
  program
      .Subcommand("metrics", "Print the daemon's metrics in the Prometheus text format",
                  "vicinity -w island metrics | grep resident")
      .Action([&globals]() -> absl::Status {
        VIC_ASSIGN_OR_RETURN(const std::string text, GetMetrics(globals));
        return Print(globals.json ? MetricsJson(text).Line() : text);
      });
}

}  // namespace vicinity::cli
