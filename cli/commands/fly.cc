#include <algorithm>
#include <limits>
#include <memory>

#include "absl/strings/str_format.h"
#include "cli/commands/commands.h"
#include "cli/daemon_calls.h"
#include "cli/flight.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/sdk_client.h"
#include "common/os.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

constexpr uint32_t kMostObjectSlots = 1 << 16;

// Negative if not given.
struct FlyOptions {
  double seconds = FlightPlan().seconds;
  int64_t distance = -1;
  double speed = -1;
};

// Resident sets, in bytes.
struct Memory {
  uint64_t process;
  uint64_t daemon;
};

Json FlightJson(const FlightLog& log, const Memory& memory) {
  return Json::Object({{"seconds", log.seconds},
                       {"metres", log.seconds * log.speed},
                       {"speed", log.speed},
                       {"distance", log.distance},
                       {"frames", log.frames},
                       {"frames_not_ready", log.frames_not_ready},
                       {"frames_without_ground", log.frames_without_ground},
                       {"first_ground_ms", log.first_ground_ms},
                       {"ready_ms", log.ready_ms},
                       {"loads", log.regions.loads},
                       {"unloads", log.regions.unloads},
                       {"object_loads", log.objects.loads},
                       {"object_unloads", log.objects.unloads},
                       {"batch_loads", log.batches.loads},
                       {"batch_unloads", log.batches.unloads},
                       {"received_bytes", log.stats.received_bytes},
                       {"decoded_bytes", log.decoded_bytes},
                       {"region_slots", log.stats.region_slots},
                       {"pool_bytes", log.stats.pool_bytes},
                       {"process_memory_bytes", memory.process},
                       {"daemon_memory_bytes", memory.daemon},
                       {"worst_poll_us", log.worst_poll_us},
                       {"median_poll_us", log.median_poll_us}});
}

std::string FlightText(const FlightLog& log, const Memory& memory) {
  const Stats& stats = log.stats;
  std::string text = Field(
      "Flew", absl::StrFormat("%s in %.1f s at %s/s, distance %d", FormatMetres(log.seconds * log.speed),
                              log.seconds, FormatMetres(log.speed), log.distance));
  text += Field("Start", absl::StrFormat("first ground after %.1f ms, ready after %.1f ms",
                                         log.first_ground_ms, log.ready_ms));
  text += Field("Streamed",
                absl::StrFormat("%s, %s; %s on the wire, %s decoded", FormatCount(log.regions.loads, "load"),
                                FormatCount(log.regions.unloads, "unload"), FormatBytes(stats.received_bytes),
                                FormatBytes(log.decoded_bytes)));
  if (log.objects.loads > 0) {
    text += Field("Objects",
                  absl::StrFormat("%s, %s; %d resident at the end", FormatCount(log.objects.loads, "load"),
                                  FormatCount(log.objects.unloads, "unload"), stats.resident_objects));
  }
  if (log.batches.loads > 0) {
    text += Field("Batches", absl::StrFormat("%s, %s", FormatCount(log.batches.loads, "load"),
                                             FormatCount(log.batches.unloads, "unload")));
  }
  text += Field("Frames", absl::StrFormat("%d at 60 Hz; %d not ready, %d without ground", log.frames,
                                          log.frames_not_ready, log.frames_without_ground));
  text +=
      Field("Memory", absl::StrFormat("pool %s in %s, this process %s, daemon %s",
                                      FormatBytes(stats.pool_bytes), FormatCount(stats.region_slots, "slot"),
                                      FormatBytes(memory.process), FormatBytes(memory.daemon)));
  return text + Field("Poll", absl::StrFormat("worst %.1f us, median %.1f us", log.worst_poll_us,
                                              log.median_poll_us));
}

absl::Status RunFlight(const Globals& globals, const FlyOptions& options) {
  FlightPlan plan = {.seconds = options.seconds};
  if (options.distance >= 0) plan.distance = static_cast<uint32_t>(options.distance);
  if (options.speed >= 0) plan.speed = options.speed;
  VIC_ASSIGN_OR_RETURN(const v1::GetInfoResponse info, GetInfo(globals));
  const auto object_slots =
      static_cast<uint32_t>(std::clamp<uint64_t>(info.objects(), Settings().object_slots, kMostObjectSlots));
  VIC_ASSIGN_OR_RETURN(const std::unique_ptr<Client> client,
                       ConnectClient(globals, "fly", "", object_slots, [](const Event&) {}));
  // It stays until memory has been measured.
  Viewer viewer;
  VIC_ASSIGN_OR_RETURN(const FlightLog log, Fly(*client, plan, viewer));
  VIC_ASSIGN_OR_RETURN(const v1::GetStatusResponse status, GetStatus(globals));
  const Memory memory = {os::ResidentMemoryBytes(), status.memory_bytes()};
  return Print(globals.json ? FlightJson(log, memory).Line() : FlightText(log, memory));
}

}  // namespace

void AddFly(Command& program, const Globals& globals) {
  const auto options = std::make_shared<FlyOptions>();
  Command command = program.Subcommand("fly", "Fly a viewer across the terrain, and report what was streamed",
                                       "vicinity -w island fly --seconds 5 --speed 200");
  command.Option("--seconds", "S", options->seconds, 0.01, 86400, "How long to fly (default 10)");
  command.Option("--distance", "D", options->distance, 0, std::numeric_limits<uint32_t>::max(),
                 "Full-detail regions on each side (default: 1 to 4, by the terrain's size)");
  command.Option("--speed", "M/S", options->speed, 0, 1e9,
                 "Metres a second (default: one crossing, at up to 2 regions a second)");
  command.Action([&globals, options] { return RunFlight(globals, *options); });
}

}  // namespace vicinity::cli
