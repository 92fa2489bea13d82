#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/scenarios.h"
#include "common/command_line.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

struct Scenario {
  const char* name;
  double target;  // For the ratio.
  const char* summary;
  // One of the two is set.
  absl::StatusOr<Report> (*run_on_700)(const BenchWorld& world);
  absl::StatusOr<Report> (*run)(const Workspace& workspace) = nullptr;
};

constexpr std::array<Scenario, 18> kScenarios = {{
    {"fill", 0.5, "from a teleport until all 81 regions are resident", RunFill},
    {"first_ground", 0.1, "from a teleport until there is detail underfoot and ground over the view",
     RunFirstGround},
    {"frame", 0.05, "game-thread time in flight, p99 of the frames in which a region arrives", RunFrame},
    {"pager", 0.5, "as fill, against OpenSceneGraph's DatabasePager", RunPager},
    {"memory", 0.45, "peak memory of game and daemon over a flight, with ground to the world's edges",
     RunMemory},
    {"edit", 1, "from a 64 x 64 brush until a second client has it", RunEdit},
    {"disk", 1, "the 700 world on disk, pyramid included", RunDisk},
    {"growth", 1.2, "the daemon's CPU time for a flight in a world ten times as large", nullptr, RunGrowth},
    {"footprint", 1, "peak memory of probe and daemon over 11,200 generated regions", nullptr, RunFootprint},
    {"idle", 1, "the share of a core that the daemon takes while its viewers rest", nullptr, RunIdle},
    {"cold_start", 1, "from connecting to a world without a daemon until there is ground", nullptr,
     RunColdStart},
    {"interest", 0.2, "a tick of 1,000 sensors among 100,000 objects, in process", nullptr, RunInterest},
    {"crowd", 1, "1,000 viewers over 20 clients at 20 Hz, p99 from a move to its events", nullptr, RunCrowd},
    {"paging", 1, "the daemon's peak memory while a viewer flies over 10 million objects", nullptr,
     RunPaging},
    {"areas", 1.2, "the daemon's CPU time for a viewer's step among 100,000 areas", nullptr, RunAreas},
    {"arrays", 1.05, "one update of 1,000,000 objects of mixed types", nullptr, RunArrays},
    {"cull", 0.1, "a frame's culling and LODs for 1,000,000 instances, in process", nullptr, RunCull},
    {"ray", 1.25, "the nearest hit among 1,000,000 instance bounds, in process", nullptr, RunRay},
}};

struct Arguments {
  std::vector<std::string> names;
  bool json = false;
  bool rebuild = false;
};

const char* EnvironmentOr(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

absl::Status Run(const Arguments& arguments) {
  std::vector<Scenario> chosen;
  for (const std::string& name : arguments.names) {
    const auto* scenario = std::ranges::find(kScenarios, name, &Scenario::name);
    if (scenario == kScenarios.end()) return UsageError(absl::StrCat("There is no scenario \"", name, "\"."));
    chosen.push_back(*scenario);
  }
  if (chosen.empty()) chosen.assign(kScenarios.begin(), kScenarios.end());

  const Workspace workspace = {EnvironmentOr("VICINITY_BENCH_DIR", VICINITY_DEFAULT_BENCH_DIR),
                               EnvironmentOr("VICINITY_TEST_DATA", VICINITY_DEFAULT_TEST_DATA),
                               arguments.rebuild};
  std::optional<BenchWorld> the_700;
  for (const Scenario& scenario : chosen) {
    const BenchWorld* world = nullptr;
    if (scenario.run_on_700 != nullptr) {
      if (!the_700) {
        VIC_ASSIGN_OR_RETURN(the_700, OpenBenchWorld(workspace));
      }
      world = &*the_700;
      VIC_RETURN_IF_ERROR(ReadThrough(world->root).status());
    }
    VIC_ASSIGN_OR_RETURN(Report report,
                         world != nullptr ? scenario.run_on_700(*world) : scenario.run(workspace));
    report.figures.insert(report.figures.begin(), {"target", "the target for the ratio", scenario.target});
    std::cout << (arguments.json ? ToJson(scenario.name, report, world)
                                 : ToText(absl::StrCat(scenario.name, ": ", scenario.summary), report, world))
              << std::flush;
  }
  return absl::OkStatus();
}

std::string Description() {
  std::string text = "Measures Vicinity against its peers and aims. Lower is better.\n\nScenarios:\n";
  for (const Scenario& scenario : kScenarios) {
    absl::StrAppendFormat(&text, "  %-20s%s\n", scenario.name, scenario.summary);
  }
  return text +
         "\nEnvironment:\n"
         "  VICINITY_BENCH_DIR  where the worlds are kept, 8 GiB (default: in the build directory)\n"
         "  VICINITY_TEST_DATA  holds terrain3d/ with the real regions; without them the world is "
         "generated\n";
}

}  // namespace
}  // namespace vicinity::bench

int main(int argc, char** argv) {
  vicinity::bench::Arguments arguments;
  auto program = vicinity::Command::Program("vicinity_bench", vicinity::bench::Description(),
                                            "vicinity_bench fill --json");
  program.Option("scenario", "NAME", arguments.names, "What to run (default: all)");
  program.Flag("--json", arguments.json, "Print one line of JSON for each scenario");
  program.Flag("--rebuild", arguments.rebuild, "Build the worlds again first");
  program.Action([&] { return vicinity::bench::Run(arguments); });
  return program.Run(argc, argv);
}
