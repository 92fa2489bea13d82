#include "daemon/maintain/check.h"

#include "daemon/maintain/findings.h"
#include "daemon/store/overlay_record.h"
#include "daemon/store/pack.h"

namespace vicinity {
namespace {

void CheckOverlay(const Checking& check, const std::string& name) {
  check.findings.report.set_overlays(check.findings.report.overlays() + 1);
  CheckObjects(check, name);
  // Opening it reads its record, and its edits to areas and instances.
  const absl::StatusOr<std::shared_ptr<Overlay>> overlay = check.world.OpenOverlay(name);
  if (!check.findings.Note(overlay.status(), "its edits", name)) return;
  const std::shared_ptr<const View> view = (*overlay)->view();
  const auto read = [&](const PatchIndex::Entry& entry) {
    VIC_RETURN_IF_ERROR(check.pace.Check());
    return view->edits.Read(entry).status();
  };
  if (check.findings.Note(view->edits.patches.ForEach(view->edits.patches.bounds(), read), "its terrain",
                          name))
    CheckOverlayTerrain(check, *view);
}

}  // namespace

absl::StatusOr<v1::CheckReport> CheckWorld(World& world, bool repair, survey::Pace& pace) {
  VIC_ASSIGN_OR_RETURN(const Moment moment, Moment::Of(world));
  if (const Pack* pack = world.store().pack(); pack != nullptr && pack->Replaced()) {
    return absl::FailedPreconditionError(
        "The pack has been moved or replaced since the daemon opened it. Run `vicinity stop`, and check "
        "again.");
  }
  Findings findings(repair);
  const Checking check = {world, moment, pace, findings};
  findings.Note(world.store().VerifyTables(), "the database", kBaseOverlay);
  findings.Note(world.store().CheckLog(), "the database", kBaseOverlay);
  CheckBaseTerrain(check);
  CheckAssets(check);
  CheckAreas(check);
  CheckObjects(check, kBaseOverlay);
  findings.Note(moment.base->instances.population->error(), "the population", kBaseOverlay);

  const absl::StatusOr<std::vector<std::string>> listed = OverlayNames(*moment.snapshot);
  findings.Note(listed.status(), "the list of overlays", kBaseOverlay);
  const std::vector<std::string> overlays = listed.value_or(std::vector<std::string>());
  for (size_t i = 0; i < overlays.size() && pace.Check().ok(); ++i) {
    pace.Note("Checking overlays", static_cast<double>(i) / static_cast<double>(overlays.size()));
    CheckOverlay(check, overlays[i]);
  }
  VIC_RETURN_IF_ERROR(pace.Check());
  return std::move(findings.report);
}

}  // namespace vicinity
