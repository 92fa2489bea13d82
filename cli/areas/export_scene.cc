#include "cli/areas/export_scene.h"

#include <algorithm>
#include <filesystem>
#include <glm/matrix.hpp>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/areas/content.h"
#include "cli/areas/glb_document.h"
#include "cli/areas/glb_writer.h"
#include "cli/areas/placement.h"
#include "cli/areas/stand_in.h"
#include "cli/daemon_calls.h"
#include "cli/json.h"
#include "cli/output.h"
#include "proto/convert.h"
#include "proto/convert_area.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

namespace fs = std::filesystem;

glm::dmat3 ScaleOf(const v1::Area& area) {
  const glm::dmat3 scale = Scaling(FromProto(area.scale()));
  return std::isnormal(glm::determinant(scale)) ? scale : glm::dmat3(1);
}

glm::dmat4 Unscale(const v1::Area& area) { return {glm::inverse(ScaleOf(area))}; }

// Its node, with the id spelled out unless an import would arrive at that anyway.
ExportedNode NodeOf(const v1::Object& object, const v1::Area& area) {
  ExportedNode result = {
      .node = object.node(),
      .custom = {.tags = {object.tags().begin(), object.tags().end()}, .rest = object.node().properties()},
      .transform =
          Unscale(area) * Placement{FromProto(object.pose()).Normalised(), BasisOf(object.node())}.Matrix()};
  if (object.type() != DefaultType(object.node())) result.custom.type = object.type();
  const std::string prefix = area.name() + "/";
  const bool prefixed = object.id().starts_with(prefix) && object.id() != prefix;
  result.custom.id = prefixed ? object.id().substr(prefix.size()) : object.id();
  if (!prefixed) result.custom.id_in = area.name();
  if (!object.has_node()) result.node.set_name(result.custom.id);
  return result;
}

void DropPlainIds(std::vector<ExportedNode>& nodes) {
  std::map<std::string, size_t> bearers;
  for (const ExportedNode& each : nodes) ++bearers[each.node.name()];
  for (ExportedNode& each : nodes) {
    if (each.custom.id == each.node.name() && each.custom.id_in.empty() && bearers[each.node.name()] == 1)
      each.custom.id.clear();
  }
}

// Edits can leave a parent gone, unfit or in a circle. Its children then go to the top.
void LinkParents(const std::vector<v1::Object>& objects, std::vector<ExportedNode>& nodes) {
  std::map<std::string_view, size_t> places;
  for (size_t i = 0; i < objects.size(); ++i) places[objects[i].id()] = i;
  for (size_t i = 0; i < objects.size(); ++i) {
    const auto found = places.find(objects[i].node().parent());
    if (found == places.end()) continue;
    const ExportedNode& parent = nodes[found->second];
    if (IsFlat(parent.transform) || (parent.node.hidden() && !nodes[i].node.hidden())) continue;
    std::optional<size_t> above = found->second;
    while (above && *above != i) above = nodes[*above].parent;
    if (!above) nodes[i].parent = found->second;
  }
}

class Exporter {
 public:
  Exporter(AreaClient& daemon, const SceneExportOptions& options, const std::vector<v1::AreaInfo>& areas)
      : daemon_(daemon), options_(options) {
    for (const v1::AreaInfo& info : areas) children_[info.area().parent()].push_back(&info);
    std::error_code ignored;
    const fs::path whole = fs::absolute(options.file, ignored);
    target_ = fs::weakly_canonical(whole.parent_path(), ignored) / whole.filename();
  }

  // Returns the name of the scene.
  absl::StatusOr<std::string> AddScene(const v1::AreaInfo& info) {
    const v1::Area& area = info.area();
    const size_t place = scenes_.size();
    scenes_.push_back({.name = area.name(), .properties = place == 0 ? area.properties() : ""});
    VIC_ASSIGN_OR_RETURN(const std::vector<v1::Object> objects,
                         daemon_.ReadArea(options_.overlay, area.name()));
    std::vector<ExportedNode> nodes;
    nodes.reserve(objects.size());
    for (const v1::Object& object : objects) nodes.push_back(NodeOf(object, area));
    LinkParents(objects, nodes);
    NoteOmissions(info, objects);
    objects_ += objects.size();
    for (const v1::AreaInfo* child : children_[area.name()]) {
      VIC_ASSIGN_OR_RETURN(nodes.emplace_back(), MarkNode(*child, area));
    }
    DropPlainIds(nodes);
    scenes_[place].nodes = std::move(nodes);
    return area.name();
  }

  absl::Status Write() {
    const auto fetch = [this](const ItemKey& key) { return daemon_.ReadAsset(key); };
    VIC_ASSIGN_OR_RETURN(bytes_, WriteGlb(options_.file, scenes_, fetch, warnings_));
    return absl::OkStatus();
  }

  std::string Report(bool as_json) const {
    Json warnings = Json::Array();
    for (const std::string& warning : warnings_) {
      Warn(warning);
      warnings.Append(warning);
    }
    if (!as_json) {
      return PlainText(absl::StrCat("Wrote ", FormatCount(objects_, "object"), " and ",
                                    FormatCount(marks_, "mark"), " to ", options_.file, " (",
                                    FormatBytes(bytes_), ").")) +
             "\n";
    }
    return Json::Object({{"area", options_.area},
                         {"file", options_.file},
                         {"overlay", options_.overlay},
                         {"objects", objects_},
                         {"marks", marks_},
                         {"bytes", bytes_},
                         {"warnings", warnings}})
        .Line();
  }

 private:
  void NoteOmissions(const v1::AreaInfo& info, const std::vector<v1::Object>& objects) {
    const std::string name = AreaName(info.area().name());
    if (!info.attachments().empty())
      warnings_.push_back(absl::StrCat("The files attached to the ", name, " are left out."));
    const auto has_more = [](const v1::Object& object) {
      return !object.persistent().empty() || !object.dependencies().empty() || object.radius() > 0;
    };
    if (const auto first = std::ranges::find_if(objects, has_more); first != objects.end()) {
      warnings_.push_back(absl::StrCat("Bytes, radii and dependencies are left out for ",
                                       FormatCount(std::ranges::count_if(objects, has_more), "object"),
                                       " of the ", name, ", such as \"", first->id(), "\"."));
    }
  }

  absl::StatusOr<ExportedNode> MarkNode(const v1::AreaInfo& info, const v1::Area& parent) {
    const v1::Area& area = info.area();
    Mark mark = {.name = std::string(absl::StripPrefix(area.name(), parent.name() + "/")),
                 .open = FromProto(area.open()),
                 .close = FromProto(area.close()),
                 .groups = {area.groups().begin(), area.groups().end()}};
    // A file of its own stays the source. What shared its parent's, or would be lost, comes along as a scene.
    std::error_code ignored;
    const bool elsewhere =
        area.file() != parent.file() && area.file() != target_ && fs::exists(area.file(), ignored);
    if (elsewhere || !area.error().empty()) {
      mark.file = fs::path(area.file()).lexically_proximate(target_.parent_path()).generic_string();
      mark.scene = area.scene();
      if (area.modified()) {
        warnings_.push_back(absl::StrCat("The ", AreaName(area.name()), " is written as a mark for ",
                                         mark.file, ", without any edits to its objects. Export it too."));
      }
    } else {
      VIC_ASSIGN_OR_RETURN(mark.scene, AddScene(info));
    }
    if (area.has_stand_in()) VIC_RETURN_IF_ERROR(AddStandIn(area, mark));
    ExportedNode result = {
        .custom = {.mark = mark, .rest = area.properties()},
        .transform =
            Unscale(parent) * Placement{FromProto(area.pose()).Normalised(), ScaleOf(area)}.Matrix()};
    result.node.set_name(mark.name);
    ++marks_;
    return result;
  }

  absl::Status AddStandIn(const v1::Area& area, Mark& mark) {
    mark.stand_in_distance = area.stand_in_distance();
    const auto [found, added] = stand_in_names_.try_emplace(FromProto(area.stand_in()));
    if (added) {
      VIC_ASSIGN_OR_RETURN(const WholeAsset mesh, daemon_.ReadAsset(found->first));
      found->second = mesh.asset.name();
    }
    if (found->second == kSimplifiedStandInName) {
      mark.stand_in = kAutoStandIn;
      return absl::OkStatus();
    }
    mark.stand_in_scene = area.name() + " (stand-in)";
    ExportedNode node = {.transform = Unscale(area)};
    *node.node.mutable_mesh() = area.stand_in();
    scenes_.push_back({.name = mark.stand_in_scene, .nodes = {node}});
    return absl::OkStatus();
  }

  AreaClient& daemon_;
  const SceneExportOptions& options_;
  fs::path target_;
  std::map<std::string, std::vector<const v1::AreaInfo*>> children_;
  std::map<ItemKey, std::string> stand_in_names_;
  std::vector<ExportedScene> scenes_;
  std::vector<std::string> warnings_;
  uint64_t objects_ = 0;
  uint64_t marks_ = 0;
  uint64_t bytes_ = 0;
};

absl::Status CheckReplaceable(const std::string& file, const std::vector<v1::AreaInfo>& areas) {
  std::error_code ignored;
  for (const v1::AreaInfo& info : areas) {
    if (!fs::equivalent(info.area().file(), file, ignored)) continue;
    return absl::AlreadyExistsError(
        absl::StrCat(file, " is the source of the ", AreaName(info.area().name()),
                     ", and would lose all that an import leaves out. Name another file, or give --force."));
  }
  // The world does not know where its stand-ins and models came from.
  if (!fs::is_regular_file(file, ignored) || GlbDocument::WasSaved(file)) return absl::OkStatus();
  return absl::AlreadyExistsError(
      absl::StrCat(file, " exists, and is not an earlier export. Name another file, or give --force."));
}

}  // namespace

absl::Status ExportScene(const Globals& globals, const SceneExportOptions& options) {
  v1::ListAreasRequest request;
  request.set_overlay(options.overlay);
  VIC_ASSIGN_OR_RETURN(const std::vector<v1::AreaInfo> areas, ListAreas(globals, request));
  const auto found =
      std::ranges::find(areas, options.area, [](const v1::AreaInfo& info) { return info.area().name(); });
  if (found == areas.end())
    return absl::NotFoundError(
        absl::StrCat("There is no ", AreaName(options.area), ". `vicinity areas` lists them."));
  if (!options.force) VIC_RETURN_IF_ERROR(CheckReplaceable(options.file, areas));
  return WithAreaClient(globals, [&](AreaClient& daemon) {
    Exporter exporter(daemon, options, areas);
    VIC_RETURN_IF_ERROR(exporter.AddScene(*found).status());
    VIC_RETURN_IF_ERROR(exporter.Write());
    return Print(exporter.Report(globals.json));
  });
}

}  // namespace vicinity::cli
