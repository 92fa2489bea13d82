#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/commands/commands.h"
#include "cli/daemon_calls.h"
#include "cli/json.h"
#include "cli/output.h"
#include "common/overlay_name.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

Json ClientJson(const v1::ClientStatus& client) {
  Json viewers = Json::Array();
  for (const v1::ViewerStatus& viewer : client.viewers()) {
    const v1::Vec3& at = viewer.position();
    viewers.Append(Json::Object({{"name", viewer.name()},
                                 {"position", Json::Array({at.x(), at.y(), at.z()})},
                                 {"distance", viewer.distance()}}));
  }
  Json pools = Json::Array();
  for (const v1::PoolStatus& pool : client.pools()) {
    pools.Append(Json::Object({{"kind", KindName(FromProto(pool.kind()))},
                               {"slots", pool.slots()},
                               {"resident_items", pool.resident_items()},
                               {"resident_bytes", pool.resident_bytes()}}));
  }
  return Json::Object({{"id", client.id()},
                       {"name", client.name()},
                       {"overlay", client.overlay()},
                       {"viewers", viewers},
                       {"pools", pools},
                       {"queued", client.queued()},
                       {"unplaced", client.unplaced()},
                       {"over_budget", client.unplaced() > 0},
                       {"sent_bytes", client.sent_bytes()}});
}

Json StatusJson(const v1::GetStatusResponse& status) {
  Json clients = Json::Array();
  for (const v1::ClientStatus& client : status.clients()) clients.Append(ClientJson(client));
  return Json::Object({{"pid", status.pid()},
                       {"address", status.address()},
                       {"metrics_url", status.metrics_url().empty() ? Json(nullptr) : status.metrics_url()},
                       {"world", status.world()},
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

std::string ClientText(const v1::ClientStatus& client) {
  std::string text = Field(absl::StrCat("Client ", client.id()),
                           absl::StrFormat("%s: %s sent, %d queued", client.name(),
                                           FormatBytes(client.sent_bytes()), client.queued()));
  text += Field("  Overlay", IsScratch(client.overlay()) ? "scratch" : PlainText(client.overlay()));
  for (const v1::ViewerStatus& viewer : client.viewers()) {
    const v1::Vec3& at = viewer.position();
    text += Field("  Viewer", absl::StrFormat("%s at %.1f, %.1f, %.1f, distance %d", viewer.name(), at.x(),
                                              at.y(), at.z(), viewer.distance()));
  }
  for (const v1::PoolStatus& pool : client.pools()) {
    text += Field("  Pool",
                  absl::StrFormat("%d of %d %s slots in use, %s", pool.resident_items(), pool.slots(),
                                  KindName(FromProto(pool.kind())), FormatBytes(pool.resident_bytes())));
  }
  if (client.unplaced() > 0) {
    text +=
        Field("  Over budget", absl::StrCat("no room for ", FormatCount(client.unplaced(), "wanted item")));
  }
  return text;
}

std::string StatusText(const v1::GetStatusResponse& status) {
  std::string text = Field("World", status.world());
  text += Field("Daemon", absl::StrCat("process ", status.pid(), ", version ", status.version()));
  text += Field("Address", status.address());
  text += Field("Metrics", status.metrics_url().empty() ? "not served over HTTP" : status.metrics_url());
  text += Field("Memory", FormatBytes(status.memory_bytes()));
  text += Field("Cache", absl::StrCat(FormatBytes(status.cache_bytes()), " of ",
                                      FormatBytes(status.cache_capacity_bytes())));
  text += Field("Batches", absl::StrCat(FormatBytes(status.batch_cache_bytes()), " cached, ",
                                        status.batches_baked(), " baked"));
  text += Field("Objects", absl::StrCat(status.objects_in_memory(), " in memory, in ",
                                        FormatCount(status.chunks_in_memory(), "chunk")));
  text += Field("Clients", absl::StrCat(status.clients_size()));
  for (const v1::ClientStatus& client : status.clients()) text += "\n" + ClientText(client);
  return text;
}

}  // namespace

void AddStatus(Command& program, const Globals& globals) {
  program.Subcommand("status", "Show the daemon and its clients", "vicinity -w island status")
      .Action([&globals]() -> absl::Status {
        VIC_ASSIGN_OR_RETURN(const v1::GetStatusResponse status, GetStatus(globals));
        return Print(globals.json ? StatusJson(status).Line() : StatusText(status));
      });
}

}  // namespace vicinity::cli
