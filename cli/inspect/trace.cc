#include "cli/inspect/trace.h"

#include <memory>

#include "cli/inspect/commands.h"

namespace vicinity::cli {

void AddTrace(Command& program, const Globals& globals) {
  Command trace = program.Subcommand("trace", "Record a game's viewers and settings, and replay them",
                                     "vicinity -w island trace record bug.trace");

  const auto recording = std::make_shared<RecordOptions>();
  Command record =
      trace.Subcommand("record", "Record a client until it goes, or until Ctrl-C. Waits for one if need be",
                       "vicinity -w island trace record bug.trace --client game");
  record.Option("file", "FILE", recording->file, "Where to write the trace");
  record.Require("file");
  record.Option("--client", "NAME|ID", recording->client, "Needed if there are several");
  record.Option("--seconds", "S", recording->seconds, 0, 1e9, "Stop after this long");
  record.Action([&globals, recording] { return RecordTrace(globals, *recording); });

  const auto playing = std::make_shared<ReplayOptions>();
  Command replay = trace.Subcommand("replay", "Act as the client that was recorded",
                                    "vicinity -w island trace replay bug.trace --until 12.5 --hold");
  replay.Option("file", "FILE", playing->file, "The trace");
  replay.Require("file");
  replay.Option("--speed", "X", playing->speed, 0, 1e6,
                "Times as fast; 0 settles after each step, so every run is the same (default: 1)");
  replay.Option("--until", "SECONDS", playing->until, 0, 1e9, "Stop at this time of the trace");
  replay.Option("--overlay", "NAME", playing->overlay, "In place of the recorded one");
  replay.Flag("--events", playing->events, "Print each event as `probe` does, with its time");
  replay.Flag("--hold", playing->hold, "Stay connected at the end until Ctrl-C, for `why` and `top`");
  replay.Action([&globals, playing] { return ReplayTrace(globals, *playing); });
}

}  // namespace vicinity::cli
