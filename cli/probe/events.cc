#include "cli/probe/events.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "cli/probe/replies.h"

namespace vicinity::cli {
namespace {

const char* KindOf(const Event& event) {
  constexpr std::array kNames = {"unknown", "region", "area", "object", "batch", "asset"};
  return kNames[event.item.kind < kNames.size() ? event.item.kind : 0];
}

// Null for an error about any but a region, whose message names it. Assets may share a name.
Json IdOf(const Event& event) {
  if (event.item.kind != VIC_KIND_REGION && event.type == VIC_EVENT_ERROR) return nullptr;
  if (event.item.kind == VIC_KIND_ASSET) return HexId(event.id);
  if (event.item.kind == VIC_KIND_BATCH && *event.name == '\0') return HexId(event.id);
  if (event.item.kind != VIC_KIND_REGION) return event.name;
  return absl::StrCat(event.region.level, "/", event.region.x, "/", event.region.z);
}

Json ItemEvent(const char* name, const Event& event, const Json& more = Json::Object()) {
  Json json =
      Json::Object({{"event", name}, {"kind", KindOf(event)}, {"id", IdOf(event)}, {"slot", event.slot()}});
  json.SetAll(more);
  return json;
}

Json ChangeEvent(const char* name, const Event& event) {
  Json json = ItemEvent(name, event);
  if (event.item.kind == VIC_KIND_ASSET) json.Set("name", event.name);
  if (event.item.kind != VIC_KIND_REGION && event.type != VIC_EVENT_LOAD)
    json.Set("pose_only", event.type == VIC_EVENT_MOVE);
  if (!event.HasObject()) return json;
  json.Set("position", VectorJson(event.object().position));
  if (*event.object().area != '\0') json.Set("area", event.object().area);
  return json;
}

Json MessageEvent(const char* name, const Event& event) {
  Json json = Json::Object({{"event", name}, {"message", event.message}});
  if (event.item.kind != 0) json.SetAll(Json::Object({{"kind", KindOf(event)}, {"id", IdOf(event)}}));
  return json;
}

}  // namespace

Json EventJson(const Event& event, const std::string& viewer) {
  switch (event.type) {
    case VIC_EVENT_LOAD:
      return ChangeEvent("load", event);
    case VIC_EVENT_UPDATE:
    case VIC_EVENT_MOVE:
      return ChangeEvent("update", event);
    case VIC_EVENT_UNLOAD:
      return ItemEvent("unload", event);
    case VIC_EVENT_SHOW:
      return ItemEvent("show", event);
    case VIC_EVENT_HIDE:
      return ItemEvent("hide", event);
    case VIC_EVENT_ENTER:
      return ItemEvent("enter", event, Json::Object({{"viewer", viewer}}));
    case VIC_EVENT_LEAVE:
      return ItemEvent("leave", event, Json::Object({{"viewer", viewer}}));
    case VIC_EVENT_TERRAIN:
      return Json::Object({{"event", "terrain"}});
    case VIC_EVENT_POOL:
      return Json::Object({{"event", "pool"}, {"kind", KindOf(event)}, {"slots", event.slot_count}});
    case VIC_EVENT_READY:
      return Json::Object({{"event", "ready"}, {"viewer", viewer}});
    case VIC_EVENT_NOT_READY:
      return Json::Object({{"event", "not_ready"}, {"viewer", viewer}});
    case VIC_EVENT_OVER_BUDGET:
      return Json::Object({{"event", "over_budget"}, {"message", event.message}});
    case VIC_EVENT_WITHIN_BUDGET:
      return Json::Object({{"event", "within_budget"}});
    case VIC_EVENT_CONNECTED:
      return Json::Object({{"event", "connected"}});
    case VIC_EVENT_DISCONNECTED:
      return MessageEvent("disconnected", event);
    case VIC_EVENT_ERROR:
      return MessageEvent("error", event);
    default:
      return Json::Object({{"event", "unknown"}, {"type", event.type}});
  }
}

Json BatchJson(const Batch& batch) {
  if (!batch || batch.stand_in()) return Json::Object();
  return Json::Object({{"lod", batch.lod},
                       {"instances", batch.instance_count},
                       {"merged", batch.merged()},
                       {"position", VectorJson(batch.position)},
                       {"bytes", batch.data_size}});
}

}  // namespace vicinity::cli
