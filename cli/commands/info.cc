#include "absl/strings/str_cat.h"
#include "cli/commands/commands.h"
#include "cli/daemon_calls.h"
#include "cli/output.h"
#include "cli/terrain_report.h"
#include "proto/convert.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

absl::Status ShowInfo(const Globals& globals) {
  VIC_ASSIGN_OR_RETURN(const v1::GetInfoResponse info, GetInfo(globals));
  if (info.has_terrain()) VIC_RETURN_IF_ERROR(ValidateTerrain(info.terrain()));
  if (globals.json) {
    return Print(Json::Object({{"terrain", info.has_terrain() ? TerrainJson(info.terrain()) : nullptr},
                               {"areas", Json::Array()},
                               {"objects", info.objects()},
                               {"instances", 0},
                               {"format_version", info.format_version()}})
                     .Line());
  }
  return Print(
      Field("World", absl::StrCat(globals.target(), " (format ", info.format_version(), ")")) +
      (info.has_terrain()
           ? TerrainText(info.terrain())
           : Field("Terrain", "none; add some with `vicinity import terrain` or `vicinity generate`")) +
      Field("Objects", info.objects() == 0 ? "none" : absl::StrCat(info.objects())));
}

}  // namespace

void AddInfo(Command& program, const Globals& globals) {
  program.Subcommand("info", "Show what the world holds", "vicinity -w island info --json")
      .Action([&globals] { return ShowInfo(globals); });
}

}  // namespace vicinity::cli
