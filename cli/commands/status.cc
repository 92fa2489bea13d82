#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/commands/commands.h"
#include "cli/daemon_calls.h"
#include "cli/inspect/status_json.h"
#include "cli/output.h"
#include "common/overlay_name.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

std::string ClientText(const v1::ClientStatus& client) {
  std::string text = Field(absl::StrCat("Client ", client.id()),
                           absl::StrFormat("%s: %s sent, %d queued", client.name(),
                                           FormatBytes(client.sent_bytes()), client.queued()));
  text += Field("  Overlay", IsScratch(client.overlay()) ? "scratch" : PlainText(client.overlay()));
  for (const v1::ViewerStatus& viewer : client.viewers()) {
    const v1::Vec3& at = viewer.position();
    text += Field("  Viewer",
                  absl::StrFormat("%s at %.1f, %.1f, %.1f, distance %d%s", viewer.name(), at.x(), at.y(),
                                  at.z(), viewer.distance(), viewer.ready() ? "" : ", not ready"));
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
  if (!status.pack().empty()) text += Field("Pack", status.pack() + ", id " + status.pack_id());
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
