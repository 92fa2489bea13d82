#include "cli/inspect/status_json.h"

#include "proto/convert.h"

namespace vicinity::cli {
namespace {

Json VectorOf(const v1::Vec3& vector) { return Json::Array({vector.x(), vector.y(), vector.z()}); }

Json ClientJson(const v1::ClientStatus& client) {
  Json viewers = Json::Array();
  for (const v1::ViewerStatus& viewer : client.viewers()) {
    viewers.Append(Json::Object({{"name", viewer.name()},
                                 {"position", VectorOf(viewer.position())},
                                 {"velocity", VectorOf(viewer.velocity())},
                                 {"distance", viewer.distance()},
                                 {"ready", viewer.ready()},
                                 {"not_ready_seconds", viewer.not_ready_seconds()}}));
  }
  Json pools = Json::Array();
  for (const v1::PoolStatus& pool : client.pools()) {
    pools.Append(Json::Object(
        {{"kind", KindName(FromProto(pool.kind()))},
         {"slots", pool.slots()},
         {"resident_items", pool.resident_items()},
         {"resident_bytes", pool.resident_bytes()},
         {"capacity_bytes", pool.capacity_bytes() > 0 ? Json(pool.capacity_bytes()) : nullptr}}));
  }
  return Json::Object({{"id", client.id()},
                       {"name", client.name()},
                       {"overlay", client.overlay()},
                       {"viewers", viewers},
                       {"pools", pools},
                       {"queued", client.queued()},
                       {"loading", client.loading()},
                       {"paused", client.paused()},
                       {"median_latency_seconds", client.median_latency_seconds()},
                       {"worst_latency_seconds", client.worst_latency_seconds()},
                       {"unplaced", client.unplaced()},
                       {"over_budget", client.unplaced() > 0},
                       {"sent_bytes", client.sent_bytes()}});
}

}  // namespace

Json StatusJson(const v1::GetStatusResponse& status) {
  Json clients = Json::Array();
  for (const v1::ClientStatus& client : status.clients()) clients.Append(ClientJson(client));
  return Json::Object({{"pid", status.pid()},
                       {"address", status.address()},
                       {"metrics_url", status.metrics_url().empty() ? Json(nullptr) : status.metrics_url()},
                       {"world", status.world()},
                       {"pack", status.pack().empty() ? Json(nullptr) : status.pack()},
                       {"pack_id", status.pack().empty() ? Json(nullptr) : status.pack_id()},
                       {"version", status.version()},
                       {"protocol_version", status.protocol_version()},
                       {"memory_bytes", status.memory_bytes()},
                       {"cache_bytes", status.cache_bytes()},
                       {"cache_capacity_bytes", status.cache_capacity_bytes()},
                       {"batch_cache_bytes", status.batch_cache_bytes()},
                       {"batches_baked", status.batches_baked()},
                       {"objects_in_memory", status.objects_in_memory()},
                       {"chunks_in_memory", status.chunks_in_memory()},
                       {"clients", clients}});
}

}  // namespace vicinity::cli
