#include "cli/probe/probe.h"

#include <algorithm>
#include <cstdio>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "cli/commands/commands.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

constexpr char kExample[] = R"(printf 'at 100 0 100\nsettle\nheight 100 100\n' | vicinity -w island probe

Lines:
  viewer NAME       Later lines are about this viewer (at first: main)
  at X Y Z          Place the viewer, at rest
  velocity X Y Z    Tell the SDK how it moves, in metres a second
  leave             Remove it
  set NAME VALUE    Of the viewer: distance, shape, levels, hysteresis, required-radius, lookahead,
                    lod-scale, lod-interval, lod-hysteresis, opens-areas
                    Of its objects: interest (all, sensor or chunk), radius, dimensions, tags, without-tags
                    Of the client: slots, object-slots, object-bytes, streaming, mode, ram-bytes,
                    concurrent-loads, loads-per-poll, area-slots, batch-slots, batch-bytes,
                    asset-slots, asset-bytes
  settle            Poll until nothing is pending
  height X Z        The ground there, from resident regions
  ready             Whether what the viewer requires is resident
  stats, map        The SDK's statistics; the viewer's region map
  edit X Z H        Set the nearest height sample; H may be `hole`. Replies once durable
  add-region X Z H  Add level-0 region X, Z, flat at height H
  remove-region X Z
  put ID X Y Z [DEPENDENCY...]
                    Create an object, or set its position and dependencies. Replies once durable
  remove ID         Delete it
  move ID X Y Z     A frequent move, which `flush` makes durable
  claim ID          Hold it wherever it is, until `release ID`
  object ID         Its fields and holders, if it is resident
  follow ID         The viewer goes where that object does, until `unfollow`
  open AREA, close AREA, auto AREA
                    Take an area into manual control, or hand it back
  group NAME on|off Switch a group of areas
  area AREA, areas  The state of one area, or of all
  assign ID AREA    Take an object into an area, or with - out of all
  move-area AREA X Y Z
  instances         How many the shown batches hold, by LOD
  fell ID X Z       Remove the instance that stands there, until `restore ID`. Ids are hex, as exported
  plant ID MODEL X Y Z
                    Put an instance; Y may be `ground`
  overlay NAME      Switch to an overlay, which is created if need be)";

// A carriage return ends a line too, so CRLF reads as a line and a blank one. False at the end of the input.
bool ReadLine(std::string& line) {
  line.clear();
  for (int next = std::getchar(); next != EOF; next = std::getchar()) {
    if (next == '\n' || next == '\r') return true;
    line += static_cast<char>(next);
  }
  return !line.empty();
}

std::vector<std::string> Words(const std::string& line) {
  // Editors put a byte-order mark at the start, and text from a web page has no-break spaces.
  std::vector<std::string> words =
      absl::StrSplit(absl::StrReplaceAll(line, {{"\xEF\xBB\xBF", " "}, {"\xC2\xA0", " "}}),
                     absl::ByAnyChar(" \t\v\f\x1A"), absl::SkipEmpty());
  words.erase(std::ranges::find_if(words, [](const std::string& word) { return word[0] == '#'; }),
              words.end());
  return words;
}

absl::Status RunProbe(const Globals& globals, const std::string& overlay) {
  Probe probe;
  VIC_RETURN_IF_ERROR(probe.Connect(globals, overlay));
  bool first = true;
  for (std::string line; ReadLine(line); first = false) {
    if (first && (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF"))) {
      return absl::InvalidArgumentError("The probe's input is UTF-16. Save it as UTF-8.");
    }
    const std::vector<std::string> words = Words(line);
    if (!words.empty()) VIC_RETURN_IF_ERROR(probe.Execute(words));
  }
  return absl::OkStatus();
}

}  // namespace

void AddProbe(Command& program, const Globals& globals) {
  const auto overlay = std::make_shared<std::string>();
  Command command = program.Subcommand(
      "probe", "Act as a game: read commands, and print events and replies as JSON lines", kExample);
  command.Option("--overlay", "NAME", *overlay,
                 "Where edits go; created if need be (default: a scratch overlay that ends with the probe)");
  command.Action([&globals, overlay] { return RunProbe(globals, *overlay); });
}

}  // namespace vicinity::cli
