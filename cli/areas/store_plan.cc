#include "cli/areas/store_plan.h"

#include "absl/strings/str_cat.h"
#include "cli/areas/area_report.h"
#include "cli/daemon_calls.h"
#include "cli/daemon_imports.h"
#include "cli/output.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

// Of those that are printed. The JSON has all.
constexpr size_t kMaxWarnings = 50;

// What a new world would answer.
absl::StatusOr<v1::ImportAreasResponse> CountAsNew(const AreaPlan& plan) {
  v1::ImportAreasResponse counts;
  const auto add = [](v1::ImportAreasResponse::Counts* kind, int more) {
    kind->set_added(kind->added() + more);
  };
  VIC_RETURN_IF_ERROR(plan.Write([&](const v1::ImportAreasRequest& request) {
    add(counts.mutable_areas(), request.areas().areas_size());
    add(counts.mutable_objects(), request.areas().objects_size());
    add(counts.mutable_attachments(), request.areas().attachments_size());
    counts.set_new_assets(counts.new_assets() + (request.has_asset() ? 1 : 0));
    counts.set_new_asset_bytes(counts.new_asset_bytes() + request.asset().size());
    return absl::OkStatus();
  }));
  return counts;
}

void AddWarnings(const AreaPlan& plan, Json& json) {
  std::vector<std::string> warnings;
  Json errors = Json::Array();
  for (const AreaPlan::Entry& entry : plan.entries()) {
    const v1::Area& area = entry.area;
    if (area.error().empty()) continue;
    errors.Append(Json::Object({{"area", area.name()}, {"error", area.error()}}));
    warnings.push_back(
        absl::StrCat(entry.place, "The ", AreaName(area.name()), " will not open: ", area.error()));
  }
  warnings.insert(warnings.end(), plan.warnings().begin(), plan.warnings().end());
  Json all = Json::Array();
  for (size_t i = 0; i < warnings.size(); ++i) {
    all.Append(warnings[i]);
    if (i < kMaxWarnings) Warn(warnings[i]);
  }
  if (warnings.size() > kMaxWarnings)
    Warn(absl::StrCat("And ", warnings.size() - kMaxWarnings, " more; --json lists all."));
  json.SetAll(Json::Object({{"errors", errors}, {"warnings", all}}));
}

}  // namespace

absl::StatusOr<ApplyReport> StorePlan(const Globals& globals, const AreaPlan& plan, bool dry_run,
                                      bool force) {
  v1::ImportAreasStart start;
  start.set_dry_run(dry_run);
  start.set_force(force);
  start.add_origins(plan.origin());
  const bool empty = plan.entries().empty() && plan.attachments() == 0;
  VIC_ASSIGN_OR_RETURN(const bool exists, HasWorld(globals));
  const auto fill = [&](const AreaWriter& write) { return plan.Write(write); };
  VIC_ASSIGN_OR_RETURN(const v1::ImportAreasResponse response,
                       !exists && (dry_run || empty) ? CountAsNew(plan) : ChangeAreas(globals, start, fill));
  ApplyReport report = {
      .changed = HasChanges(response), .json = ChangesJson(response), .text = ChangesText(response)};
  AddWarnings(plan, report.json);
  return report;
}

}  // namespace vicinity::cli
