#include "absl/strings/str_cat.h"
#include "cli/areas/area_report.h"
#include "cli/commands/commands.h"
#include "cli/daemon_calls.h"
#include "cli/output.h"
#include "cli/population_report.h"
#include "cli/terrain_report.h"
#include "proto/convert.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

Json AreasJson(const std::vector<v1::AreaInfo>& areas) {
  Json list = Json::Array();
  for (const v1::AreaInfo& info : areas) {
    const v1::AreaInfo::Figures& figures = info.figures();
    const Json bounds =
        figures.has_min()
            ? Json::Object({{"min", VectorJson(figures.min())}, {"max", VectorJson(figures.max())}})
            : nullptr;
    list.Append(Json::Object({{"name", info.area().name()},
                              {"parent", TextOrNull(info.area().parent())},
                              {"objects", figures.objects()},
                              {"mesh_instances", figures.mesh_instances()},
                              {"mirrored_instances", figures.mirrored_instances()},
                              {"triangles", figures.triangles()},
                              {"bounds", bounds},
                              {"error", TextOrNull(info.area().error())}}));
  }
  return list;
}

std::string AreasText(const std::vector<v1::AreaInfo>& areas) {
  if (areas.empty()) return "none";
  uint64_t objects = 0;
  uint64_t triangles = 0;
  uint64_t errors = 0;
  for (const v1::AreaInfo& info : areas) {
    objects += info.figures().objects();
    triangles += info.figures().triangles();
    errors += info.area().error().empty() ? 0 : 1;
  }
  return absl::StrCat(areas.size(), ", with ", FormatCount(objects, "object"), " and ",
                      FormatCount(triangles, "triangle"),
                      errors > 0 ? absl::StrCat("; ", errors, " in error") : "");
}

absl::Status ShowInfo(const Globals& globals) {
  VIC_ASSIGN_OR_RETURN(const v1::GetInfoResponse info, GetCountedInfo(globals));
  if (info.has_terrain()) VIC_RETURN_IF_ERROR(ValidateTerrain(info.terrain()));
  v1::ListAreasRequest request;
  request.set_measure(true);
  VIC_ASSIGN_OR_RETURN(const std::vector<v1::AreaInfo> areas, ListAreas(globals, request));
  if (globals.json) {
    Json json = Json::Object({{"terrain", info.has_terrain() ? TerrainJson(info.terrain()) : nullptr},
                              {"areas", AreasJson(areas)},
                              {"objects", info.objects()},
                              {"format_version", info.format_version()}});
    json.SetAll(PopulationJson(info.population()));
    return Print(json.Line());
  }
  return Print(
      Field("World", absl::StrCat(globals.target(), " (format ", info.format_version(), ")")) +
      (info.has_terrain()
           ? TerrainText(info.terrain())
           : Field("Terrain", "none; add some with `vicinity import terrain` or `vicinity generate`")) +
      Field("Areas", AreasText(areas)) +
      Field("Objects", info.objects() == 0 ? "none" : absl::StrCat(info.objects())) +
      PopulationText(info.population()));
}

}  // namespace

void AddInfo(Command& program, const Globals& globals) {
  program.Subcommand("info", "Show what the world holds", "vicinity -w island info --json")
      .Action([&globals] { return ShowInfo(globals); });
}

}  // namespace vicinity::cli
