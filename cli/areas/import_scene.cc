#include "cli/areas/import_scene.h"

#include <glm/vector_relational.hpp>

#include "absl/strings/str_cat.h"
#include "cli/areas/area_report.h"
#include "cli/areas/stand_in.h"
#include "cli/areas/store_plan.h"
#include "cli/daemon_calls.h"
#include "cli/output.h"
#include "proto/convert.h"
#include "proto/convert_area.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

bool Fits(const Extent& open, const Extent& close) {
  return open.box == close.box && glm::all(glm::lessThanEqual(open.half, close.half));
}

void KeepTriggers(const v1::Area& old, Mark& mark) {
  const Extent open = FromProto(old.open());
  const Extent close = FromProto(old.close());
  if (!mark.open && (!mark.close || Fits(open, *mark.close))) mark.open = open;
  // A new `open` that reaches the old `close` would leave no band between them.
  if (!mark.close && Fits(*mark.open, close) &&
      (mark.open->half == open.half || mark.open->half != close.half))
    mark.close = close;
}

// A simplified stand-in is made again, and a supplied one stays.
absl::Status KeepStandIn(const Globals& globals, const v1::Area& old, Mark& mark) {
  const ItemKey key = FromProto(old.stand_in());
  return WithAreaClient(globals, [&](AreaClient& daemon) -> absl::Status {
    VIC_ASSIGN_OR_RETURN(const WholeAsset mesh, daemon.ReadAsset(key));
    if (mesh.asset.name() == kSimplifiedStandInName) {
      mark.stand_in = kAutoStandIn;
    } else if (mark.scale == (old.has_scale() ? FromProto(old.scale()) : glm::dvec3(1))) {
      mark.stored_stand_in = key;
    } else {
      return absl::FailedPreconditionError(
          absl::StrCat("The stand-in of the ", AreaName(mark.name),
                       " has the old scale. Give --stand-in again, or --stand-in none."));
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<Mark> MarkOf(const Globals& globals, const SceneOptions& options) {
  VIC_ASSIGN_OR_RETURN(const std::optional<v1::Area> found, FindArea(globals, options.area));
  const v1::Area old = found.value_or(v1::Area());
  const Pose pose = FromProto(old.pose());
  Mark mark = {
      .name = options.area,
      .parent = options.parent.value_or(old.parent()),
      .file = options.file,
      .scene = options.scene,
      .pose = {options.position.value_or(pose.position), options.rotation.value_or(pose.orientation)},
      .scale = options.scale.value_or(old.has_scale() ? FromProto(old.scale()) : glm::dvec3(1)),
      .open = options.open,
      .close = options.close,
      .groups = options.groups.value_or(std::vector<std::string>(old.groups().begin(), old.groups().end())),
      .stand_in = options.stand_in.value_or(""),
      .stand_in_scene = options.stand_in_scene,
      .stand_in_distance = options.stand_in_distance};
  if (found && !options.refit) KeepTriggers(old, mark);
  if (!old.has_stand_in()) return mark;
  if (!mark.stand_in_distance) mark.stand_in_distance = old.stand_in_distance();
  if (!options.stand_in && options.stand_in_scene.empty())
    VIC_RETURN_IF_ERROR(KeepStandIn(globals, old, mark));
  return mark;
}

// Before the import, which would create the world only to be refused.
absl::Status CheckParent(const Globals& globals, AreaPlan& plan, const Mark& mark) {
  if (mark.parent.empty() || plan.Has(mark.parent) || globals.target().empty()) return absl::OkStatus();
  VIC_ASSIGN_OR_RETURN(const std::optional<v1::Area> parent, FindArea(globals, mark.parent));
  if (parent) {
    plan.CheckReach(plan.entries().front(), *parent);
    return absl::OkStatus();
  }
  return absl::NotFoundError(absl::StrCat("The parent of the ", AreaName(mark.name), ", \"", mark.parent,
                                          "\", does not exist. Import that first."));
}

}  // namespace

absl::Status ImportScene(const Globals& globals, const SceneOptions& options) {
  VIC_ASSIGN_OR_RETURN(const Mark mark, MarkOf(globals, options));
  Stamps stamps;
  AreaPlan plan("scene:" + mark.name, stamps);
  VIC_RETURN_IF_ERROR(plan.Add(mark, /*required=*/true));
  VIC_RETURN_IF_ERROR(plan.Finish());
  VIC_RETURN_IF_ERROR(CheckParent(globals, plan, mark));
  const v1::Area& area = plan.entries().front().area;
  if (options.stand_in_distance && !area.has_stand_in())
    Warn("--stand-in-distance has no effect without a stand-in.");
  VIC_ASSIGN_OR_RETURN(const ApplyReport stored, StorePlan(globals, plan, options.dry_run, options.force));
  if (globals.json) {
    Json json = Json::Object({{"area", area.name()},
                              {"scene", area.scene()},
                              {"open", ExtentJson(area.open())},
                              {"close", ExtentJson(area.close())},
                              {"dry_run", options.dry_run}});
    json.SetAll(stored.json);
    return Print(json.Line());
  }
  return Print(
      Field("Area", area.parent().empty() ? area.name() : absl::StrCat(area.name(), ", in ", area.parent())) +
      Field("Trigger", absl::StrCat("opens within ", ExtentText(area.open()), ", closes beyond ",
                                    ExtentText(area.close()))) +
      stored.text + (options.dry_run ? Field("Stored", "nothing: this was a dry run") : ""));
}

}  // namespace vicinity::cli
