#include "cli/probe/replies.h"

namespace vicinity::cli {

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
  const auto list = [](std::span<const char* const> names) {
    Json json = Json::Array();
    for (const char* name : names) json.Append(name);
    return json;
  };
  const Quat& turn = object.orientation;
  return Json::Object({{"id", object.id},
                       {"type", object.type},
                       {"position", VectorJson(object.position)},
                       {"orientation", Json::Array({turn.x, turn.y, turn.z, turn.w})},
                       {"radius", object.radius},
                       {"half_extents", VectorJson(object.half_extents)},
                       {"tags", list(object.tags())},
                       {"depends_on", list(object.dependencies())},
                       {"persistent", std::string(object.persistent())},
                       {"shown", object.shown != 0}});
}

}  // namespace vicinity::cli
