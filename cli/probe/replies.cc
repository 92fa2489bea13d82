#include "cli/probe/replies.h"
#include <array>
#include "absl/strings/str_format.h"

namespace vicinity::cli {
namespace {

Json TextOrNull(const char* text) { return *text == '\0' ? Json(nullptr) : Json(text); }

Json TurnJson(const Quat& turn) { return Json::Array({turn.x, turn.y, turn.z, turn.w}); }

Json NamesJson(std::span<const char* const> names) {
  Json json = Json::Array();
  for (const char* name : names) json.Append(name);
  return json;
}

Json IdsJson(std::span<const Id> ids) {
  Json json = Json::Array();
  for (const Id& id : ids) json.Append(HexId(id));
  return json;
}

Json NodeJson(const vic_node& node) {
  constexpr std::array kLights = {"directional", "point", "spot"};
  Json basis = Json::Array();
  for (const float number : node.basis) basis.Append(number);
  return Json::Object({{"name", node.name},
                       {"parent", TextOrNull(node.parent)},
                       {"properties", TextOrNull(node.properties)},
                       {"basis", basis},
                       {"mirrored", node.mirrored != 0},
                       {"hidden", node.hidden != 0},
                       {"mesh", (node.mesh.high | node.mesh.low) != 0 ? Json(HexId(node.mesh)) : nullptr},
                       {"light", TextOrNull(node.light != nullptr ? kLights[node.light->type] : "")},
                       {"camera", TextOrNull(node.camera == nullptr           ? ""
                                             : node.camera->orthographic != 0 ? "orthographic"
                                                                              : "perspective")}});
}

}  // namespace

Json GroundJson(const Ground& ground) {
  if (ground.found()) {
    return Json::Object({{"height", ground.height},
                         {"level", ground.level},
                         {"normal", Json::Array({ground.normal[0], ground.normal[1], ground.normal[2]})}});
  }
  const char* reason = ground.state == VIC_GROUND_HOLE      ? "hole"
                       : ground.state == VIC_GROUND_OUTSIDE ? "outside"
                                                            : "not_loaded";
  return Json::Object({{"height", nullptr}, {"reason", reason}});
}

Json StatsJson(const Stats& stats) {
  return Json::Object({{"connected", stats.connected != 0},
                       {"settled", stats.settled != 0},
                       {"over_budget", stats.over_budget != 0},
                       {"viewers", stats.viewers},
                       {"region_slots", stats.region_slots},
                       {"resident_regions", stats.resident_regions},
                       {"object_slots", stats.object_slots},
                       {"resident_objects", stats.resident_objects},
                       {"resident_areas", stats.resident_areas},
                       {"resident_batches", stats.resident_batches},
                       {"resident_assets", stats.resident_assets},
                       {"queued", stats.queued},
                       {"unpolled", stats.unpolled},
                       {"unplaced", stats.unplaced},
                       {"resident_bytes", stats.resident_bytes},
                       {"pool_bytes", stats.pool_bytes},
                       {"loads", stats.loads},
                       {"updates", stats.updates},
                       {"unloads", stats.unloads},
                       {"moves", stats.moves},
                       {"dropped_loads", stats.dropped_loads},
                       {"received_bytes", stats.received_bytes},
                       {"connections", stats.connections},
                       {"pending_requests", stats.pending_requests}});
}

Json MapJson(const RegionMap& map) {
  Json levels = Json::Array();
  auto cell = map.cells.begin();
  for (uint32_t level = 0; level < map.info.levels; ++level) {
    Json rows = Json::Array();
    for (uint32_t z = 0; z < map.info.side; ++z) {
      Json row = Json::Array();
      for (uint32_t x = 0; x < map.info.side; ++x) row.Append(*cell++);
      rows.Append(row);
    }
    levels.Append(Json::Object(
        {{"first", Json::Array({map.info.first_x[level], map.info.first_z[level]})}, {"cells", rows}}));
  }
  return Json::Object({{"side", map.info.side}, {"levels", levels}});
}

Json VectorJson(const Vec3& vector) { return Json::Array({vector.x, vector.y, vector.z}); }

Json ObjectJson(const Object& object) {
  return Json::Object({{"id", object.id},
                       {"type", object.type},
                       {"position", VectorJson(object.position)},
                       {"orientation", TurnJson(object.orientation)},
                       {"radius", object.radius},
                       {"half_extents", VectorJson(object.half_extents)},
                       {"tags", NamesJson(object.tags())},
                       {"depends_on", NamesJson(object.dependencies())},
                       {"persistent", std::string(object.persistent())},
                       {"area", TextOrNull(object.area)},
                       {"node", object.node != nullptr ? NodeJson(*object.node) : nullptr},
                       {"attachments", IdsJson(object.attachments())},
                       {"shown", object.shown != 0}});
}

Json AreaJson(const Client& client, const Area& area) {
  constexpr std::array kStates = {"closed", "loading", "open", "unloading", "error"};
  const auto extent = [&](const Vec3& half) { return area.box != 0 ? VectorJson(half) : Json(half.x); };
  Json objects = Json::Array();
  for (const Id& id : area.objects()) {
    if (const std::optional<vic_item> item = client.FindObject(id)) objects.Append(client.Object(*item).id);
  }
  return Json::Object({{"name", area.name},
                       {"parent", TextOrNull(area.parent)},
                       {"state", kStates[static_cast<size_t>(area.state())]},
                       {"error", TextOrNull(area.error)},
                       {"automatic", area.automatic != 0},
                       {"modified", area.modified != 0},
                       {"position", VectorJson(area.position)},
                       {"orientation", TurnJson(area.orientation)},
                       {"shape", area.box != 0 ? "box" : "sphere"},
                       {"open", extent(area.open)},
                       {"close", extent(area.close)},
                       {"file", area.file},
                       {"scene", area.scene},
                       {"groups", NamesJson(area.groups())},
                       {"objects", objects},
                       {"attachments", IdsJson(area.attachments())}});
}

std::string HexId(const Id& id) { return absl::StrFormat("%016x%016x", id.high, id.low); }

}  // namespace vicinity::cli
