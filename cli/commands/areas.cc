#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <map>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/areas/area_report.h"
#include "cli/arguments.h"
#include "cli/commands/commands.h"
#include "cli/daemon_calls.h"
#include "cli/daemon_imports.h"
#include "cli/output.h"
#include "common/os_terminal.h"
#include "proto/convert.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

struct Arguments {
  std::string overlay;
  std::string colour = "auto";
  bool objects = false;
};

struct StateLook {
  v1::AreaState state;
  const char* word;
  int colour;  // ANSI.
};

// Where clients differ, the later one is shown.
constexpr auto kStates = std::to_array<StateLook>({{v1::AREA_STATE_CLOSED, "closed", 90},
                                                   {v1::AREA_STATE_UNLOADING, "unloading", 33},
                                                   {v1::AREA_STATE_LOADING, "loading", 33},
                                                   {v1::AREA_STATE_OPEN, "open", 32},
                                                   {v1::AREA_STATE_ERROR, "error", 31}});

struct Row {
  bool modified() const { return info->area().modified() || !info->modified_in().empty(); }

  const v1::AreaInfo* info = nullptr;
  size_t depth = 0;
  const StateLook* look = kStates.data();
  std::string error;
  // The clients for which it is not closed.
  std::vector<std::pair<const v1::ClientStatus*, const StateLook*>> clients;
  std::vector<v1::Object> objects;  // With poses in the world.
};

// Each area before those inside it, and otherwise in the order given.
std::vector<Row> InTreeOrder(const std::vector<v1::AreaInfo>& areas) {
  std::map<std::string, std::vector<const v1::AreaInfo*>> children;
  for (const v1::AreaInfo& info : areas) children[info.area().parent()].push_back(&info);
  std::vector<Row> rows;
  std::vector<std::pair<const v1::AreaInfo*, size_t>> waiting;
  const auto push = [&](const std::string& parent, size_t depth) {
    const auto list = children.extract(parent);
    for (size_t i = list.empty() ? 0 : list.mapped().size(); i > 0; --i)
      waiting.emplace_back(list.mapped()[i - 1], depth);
  };
  for (push("", 0); !waiting.empty();) {
    const auto [info, depth] = waiting.back();
    waiting.pop_back();
    rows.push_back({.info = info, .depth = depth, .error = info->area().error()});
    if (!rows.back().error.empty()) rows.back().look = &kStates.back();
    push(info->area().name(), depth + 1);
  }
  return rows;
}

void AddStates(const v1::GetStatusResponse& status, std::vector<Row>& rows) {
  std::map<std::string_view, Row*> by_name;
  for (Row& row : rows) by_name[row.info->area().name()] = &row;
  for (const v1::ClientStatus& client : status.clients()) {
    for (const v1::AreaStatus& area : client.areas()) {
      const auto found = by_name.find(area.name());
      const StateLook* look = std::ranges::find(kStates, area.state(), &StateLook::state);
      if (found == by_name.end() || look == kStates.end()) continue;
      Row& row = *found->second;
      row.look = std::max(row.look, look);
      row.clients.emplace_back(&client, look);
      if (row.error.empty()) row.error = area.error();
    }
  }
}

absl::Status AddObjects(AreaClient& daemon, const std::string& overlay, std::vector<Row>& rows) {
  for (Row& row : rows) {
    VIC_ASSIGN_OR_RETURN(row.objects, daemon.ReadArea(overlay, row.info->area().name()));
    const Pose mark = FromProto(row.info->pose()).Normalised();
    for (v1::Object& object : row.objects)
      ToProto(mark.ToWorld(FromProto(object.pose()).Normalised()), *object.mutable_pose());
  }
  return absl::OkStatus();
}

Json NamesJson(const google::protobuf::RepeatedPtrField<std::string>& names) {
  Json list = Json::Array();
  for (const std::string& name : names) list.Append(name);
  return list;
}

Json PoseJson(const v1::Pose& pose) {
  const auto [x, y, z, w] = FromProto(pose).orientation;
  return Json::Object({{"position", VectorJson(pose.position())},
                       {"orientation", Json::Array({double{x}, double{y}, double{z}, double{w}})}});
}

Json RowJson(const Row& row, bool with_objects) {
  const v1::Area& area = row.info->area();
  Json clients = Json::Array();
  for (const auto& [client, look] : row.clients)
    clients.Append(Json::Object({{"id", client->id()}, {"name", client->name()}, {"state", look->word}}));
  Json attachments = Json::Array();
  for (const v1::Attachment& attachment : row.info->attachments())
    attachments.Append(Json::Object({{"name", attachment.name()}, {"tag", attachment.tag()}}));
  Json json =
      Json::Object({{"name", area.name()},
                    {"parent", TextOrNull(area.parent())},
                    {"state", row.look->word},
                    {"modified", row.modified()},
                    {"error", TextOrNull(row.error)},
                    {"modified_in", NamesJson(row.info->modified_in())},
                    {"clients", clients},
                    {"file", area.file()},
                    {"scene", area.scene()},
                    {"scale", VectorJson(area.has_scale() ? area.scale() : ToProto(glm::dvec3(1)))},
                    {"open", ExtentJson(area.open())},
                    {"close", ExtentJson(area.close())},
                    {"groups", NamesJson(area.groups())},
                    {"stand_in_distance", area.has_stand_in() ? Json(area.stand_in_distance()) : nullptr},
                    {"attachments", attachments}});
  json.SetAll(PoseJson(row.info->pose()));
  if (!with_objects) return json;
  Json objects = Json::Array();
  for (const v1::Object& object : row.objects) {
    Json entry = Json::Object({{"id", object.id()},
                               {"name", object.node().name()},
                               {"type", object.type()},
                               {"tags", NamesJson(object.tags())}});
    entry.SetAll(PoseJson(object.pose()));
    objects.Append(entry);
  }
  json.Set("objects", objects);
  return json;
}

std::string RowText(const Row& row, bool colour) {
  const std::string indent(2 * row.depth, ' ');
  std::string text =
      PlainText(absl::StrFormat("%-10s %s%s%s%s", row.look->word, indent, row.info->area().name(),
                                row.modified() ? " *" : "", row.error.empty() ? "" : ": " + row.error));
  if (colour) text = absl::StrCat("\x1b[", row.look->colour, "m", text, "\x1b[0m");
  const auto rounded = [](double metres) { return std::round(metres * 1000) / 1000 + 0.0; };
  for (const v1::Object& object : row.objects) {
    const v1::Vec3& at = object.pose().position();
    absl::StrAppendFormat(&text, "\n%-10s %s  - %s (%sat %.10g, %.10g, %.10g)", "", indent,
                          PlainText(object.id()), object.type().empty() ? "" : PlainText(object.type()) + " ",
                          rounded(at.x()), rounded(at.y()), rounded(at.z()));
  }
  return text + "\n";
}

bool UsesColour(const std::string& choice) {
  if (choice != "auto") return choice == "always";
  const char* refusal = std::getenv("NO_COLOR");
  return os::StandardOutputIsTerminal() && (refusal == nullptr || *refusal == '\0');
}

absl::Status ShowAreas(const Globals& globals, const Arguments& arguments) {
  if (arguments.colour != "auto" && arguments.colour != "always" && arguments.colour != "never")
    return UsageError(absl::StrCat("--color takes auto, always or never, not \"", arguments.colour, "\"."));
  if (!arguments.overlay.empty()) VIC_RETURN_IF_ERROR(AsUsageError(ValidateOverlayName(arguments.overlay)));
  v1::ListAreasRequest request;
  request.set_overlay(arguments.overlay);
  request.set_all_overlays(arguments.overlay.empty());
  VIC_ASSIGN_OR_RETURN(const v1::GetStatusResponse status, GetStatus(globals));
  VIC_ASSIGN_OR_RETURN(const std::vector<v1::AreaInfo> areas, ListAreas(globals, request));
  std::vector<Row> rows = InTreeOrder(areas);
  AddStates(status, rows);
  if (arguments.objects) {
    VIC_RETURN_IF_ERROR(WithAreaClient(
        globals, [&](AreaClient& daemon) { return AddObjects(daemon, arguments.overlay, rows); }));
  }
  if (globals.json) {
    Json list = Json::Array();
    for (const Row& row : rows) list.Append(RowJson(row, arguments.objects));
    Json whole = Json::Object();
    whole.Set("areas", list);
    return Print(whole.Line());
  }
  std::string text = rows.empty() ? "There are no areas. Add one with `vicinity import scene`.\n" : "";
  const bool colour = UsesColour(arguments.colour);
  for (const Row& row : rows) text += RowText(row, colour);
  return Print(text);
}

}  // namespace

void AddAreas(Command& program, const Globals& globals) {
  const auto arguments = std::make_shared<Arguments>();
  Command command = program.Subcommand("areas", "Show the tree of areas, with their live states",
                                       "vicinity -w island areas --overlay draft --objects");
  command.Option("--overlay", "NAME", arguments->overlay,
                 "As this overlay has them (default: the base, with a * for the edits of any overlay)");
  command.Flag("--objects", arguments->objects, "List each area's objects");
  command.Option("--color", "auto|always|never", arguments->colour,
                 "When to use colour (default: on a terminal)");
  command.Action([&globals, arguments] { return ShowAreas(globals, *arguments); });
}

}  // namespace vicinity::cli
