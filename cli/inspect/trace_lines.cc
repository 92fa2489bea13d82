#include "cli/inspect/trace_lines.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/inspect/trace.h"
#include "common/overlay_name.h"
#include "proto/convert.h"

namespace vicinity::cli {
namespace {

Json VectorOf(const v1::Vec3& vector) { return Json::Array({vector.x(), vector.y(), vector.z()}); }

Json ListOf(const google::protobuf::RepeatedPtrField<std::string>& texts) {
  Json list = Json::Array();
  for (const std::string& text : texts) list.Append(text);
  return list;
}

Json SettingsOf(const v1::Command& command) {
  Json json = Json::Object();
  if (const v1::Settings& settings = command.settings(); command.has_settings()) {
    json.Set("streaming", settings.streaming() == v1::STREAMING_OFF      ? "off"
                          : settings.streaming() == v1::STREAMING_PAUSED ? "paused"
                                                                         : "on");
    if (settings.concurrent_loads() > 0) json.Set("concurrent_loads", settings.concurrent_loads());
    json.Set("ram_bytes", settings.ram_bytes());
  }
  for (const v1::Pool& pool : command.pools()) {
    const ItemKind kind = FromProto(pool.kind());
    // The SDK makes these two only in a world that needs them.
    if (pool.slots() == 0 && (kind == ItemKind::kBatch || kind == ItemKind::kAsset)) continue;
    json.Set(absl::StrCat(KindName(kind), "_slots"), pool.slots());
    if (kind != ItemKind::kRegion && kind != ItemKind::kArea && pool.bytes() > 0)
      json.Set(absl::StrCat(KindName(kind), "_bytes"), pool.bytes());
  }
  return json;
}

Json RuleOf(const v1::ObjectRule& rule) {
  return Json::Object({{"policy", rule.policy() == v1::OBJECT_POLICY_ALL     ? "all"
                                  : rule.policy() == v1::OBJECT_POLICY_CHUNK ? "chunk"
                                                                             : "sensor"},
                       {"dimensions", rule.flat() ? 2 : 3},
                       {"radius", rule.radius()},
                       {"half_extents", rule.has_half_extents() ? VectorOf(rule.half_extents()) : nullptr},
                       {"hysteresis", rule.hysteresis()},
                       {"tags", ListOf(rule.tags())},
                       {"without_tags", ListOf(rule.without_tags())},
                       {"far_move_seconds", rule.far_move_seconds()},
                       {"far_radius", rule.far_radius()}});
}

}  // namespace

void TraceLines::Add(const char* what, const Json& fields) {
  Json line = Json::Object({{"t", std::round(seconds_ * 1e6) / 1e6}, {"do", what}});
  line.SetAll(fields);
  text_ += line.Line();
  ++steps_;
}

uint64_t TraceLines::NumberOf(uint64_t viewer) {
  return viewer == 0 ? 0 : numbers_.emplace(viewer, numbers_.size() + 1).first->second;
}

void TraceLines::AddStart(const v1::RecordStart& start) {
  const Json overlay = IsScratch(start.overlay()) ? Json(nullptr) : start.overlay();
  viewer_settings_.clear();
  if (std::exchange(started_, true)) return Add("restart", Json::Object({{"overlay", overlay}}));
  text_ += Json::Object({{"trace", kTraceVersion},
                         {"client", start.name()},
                         {"overlay", overlay},
                         {"layers", ListOf(start.layers())},
                         {"asset_tags", start.filters_assets() ? ListOf(start.asset_tags()) : nullptr}})
               .Line();
}

void TraceLines::AddViewer(const v1::Viewer& viewer) {
  const Json settings = Json::Object({{"viewer", NumberOf(viewer.id())},
                                      {"name", viewer.name()},
                                      {"distance", viewer.distance()},
                                      {"shape", viewer.shape() == v1::SHAPE_CIRCLE ? "circle" : "square"},
                                      {"hysteresis", viewer.hysteresis()},
                                      {"levels", viewer.levels()},
                                      {"required_radius", viewer.required_radius()},
                                      {"lookahead_seconds", viewer.lookahead_seconds()},
                                      {"opens_areas", !viewer.ignores_areas()},
                                      {"lod_scale", viewer.lod_scale()},
                                      {"lod_interval", viewer.lod_interval()},
                                      {"lod_hysteresis", viewer.lod_hysteresis()},
                                      {"zoom", viewer.zoom() == 0 ? 1 : viewer.zoom()}});
  if (const std::string line = settings.Line(); std::exchange(viewer_settings_[viewer.id()], line) != line)
    Add("viewer", settings);
  Add("move", Json::Object({{"viewer", NumberOf(viewer.id())},
                            {"position", VectorOf(viewer.position())},
                            {"velocity", VectorOf(viewer.velocity())}}));
}

std::string TraceLines::Of(const v1::RecordResponse& record) {
  seconds_ = record.seconds();
  if (record.has_start()) AddStart(record.start());
  const v1::Command& command = record.command();
  if (command.has_settings() || !command.pools().empty()) Add("settings", SettingsOf(command));
  for (const uint64_t id : command.removed_viewers()) {
    if (viewer_settings_.erase(id) > 0) Add("leave", Json::Object({{"viewer", NumberOf(id)}}));
  }
  for (const v1::Viewer& viewer : command.viewers()) AddViewer(viewer);
  for (const v1::ViewerRules& rules : command.rules()) {
    Json list = Json::Array();
    for (const v1::ObjectRule& rule : rules.rules()) list.Append(RuleOf(rule));
    if (viewer_settings_.contains(rules.viewer()))
      Add("rules", Json::Object({{"viewer", NumberOf(rules.viewer())}, {"rules", list}}));
  }
  for (const v1::Claim& claim : command.claims()) {
    // The SDK can claim only objects.
    if (claim.key().kind() != v1::KIND_OBJECT ||
        (claim.viewer() != 0 && !viewer_settings_.contains(claim.viewer())))
      continue;
    Add(claim.release() ? "release" : "claim",
        Json::Object({{"viewer", NumberOf(claim.viewer())},
                      {"id", absl::StrFormat("%016x%016x", claim.key().high(), claim.key().low())}}));
  }
  for (const v1::AreaControl& control : command.controls()) {
    const std::optional<std::string> name = name_area_(FromProto(control.area()));
    const char* mode = control.mode() == v1::AreaControl::MODE_OPEN     ? "open"
                       : control.mode() == v1::AreaControl::MODE_CLOSED ? "close"
                                                                        : "auto";
    if (name) Add(mode, Json::Object({{"area", *name}}));
  }
  for (const v1::AreaGroup& group : command.groups())
    Add("group", Json::Object({{"group", group.name()}, {"on", !group.off()}}));
  return std::exchange(text_, {});
}

std::string TraceLines::End(double seconds) {
  seconds_ = std::max(seconds_, seconds);
  if (started_) Add("end", Json::Object());
  return std::exchange(text_, {});
}

}  // namespace vicinity::cli
