#include <algorithm>

#include "absl/strings/str_cat.h"
#include "cli/json.h"
#include "cli/maintain/actions.h"
#include "cli/maintain/calls.h"
#include "cli/output.h"
#include "common/overlay_name.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

Json ToJson(const v1::CheckReport& report) {
  Json problems = Json::Array();
  for (const v1::CheckReport::Problem& problem : report.problems()) {
    problems.Append(Json::Object({{"subject", problem.subject()},
                                  {"overlay", problem.overlay().empty() ? nullptr : Json(problem.overlay())},
                                  {"message", problem.message()},
                                  {"repairable", problem.repairable()},
                                  {"repaired", problem.repaired()}}));
  }
  return Json::Object({{"ok", report.problem_count() == report.repaired_count()},
                       {"problems", problems},
                       {"problem_count", report.problem_count()},
                       {"repaired", report.repaired_count()},
                       {"regions", report.regions()},
                       {"areas", report.areas()},
                       {"objects", report.objects()},
                       {"assets", report.assets()},
                       {"overlays", report.overlays()}});
}

std::string ToText(const v1::CheckReport& report) {
  std::string text;
  for (const v1::CheckReport::Problem& problem : report.problems()) {
    absl::StrAppend(&text, problem.overlay().empty() ? "" : OverlayName(problem.overlay()) + ", ",
                    problem.subject(), ": ", problem.message(), problem.repaired() ? " Rebuilt.\n" : "\n");
  }
  if (const uint64_t unlisted = report.problem_count() - report.problems_size(); unlisted > 0)
    absl::StrAppend(&text, "And ", unlisted, " more.\n");
  absl::StrAppend(&text, "Checked ", FormatCount(report.regions(), "region"), ", ",
                  FormatCount(report.areas(), "area"), ", ", FormatCount(report.objects(), "object"), ", ",
                  FormatCount(report.assets(), "asset"), " and ", FormatCount(report.overlays(), "overlay"),
                  ".");
  return text + (report.problem_count() == report.repaired_count() ? " The world is sound.\n" : "\n");
}

}  // namespace

absl::Status Check(const Globals& globals, bool repair) {
  VIC_ASSIGN_OR_RETURN(const v1::CheckReport report, CheckWorld(globals, repair));
  VIC_RETURN_IF_ERROR(Print(globals.json ? ToJson(report).Line() : ToText(report)));
  const uint64_t left = report.problem_count() - report.repaired_count();
  if (left == 0) return absl::OkStatus();
  const uint64_t derived = repair ? 0 : report.repairable_count();
  std::string message = absl::StrCat("The world has ", FormatCount(left, "problem"), ".");
  if (derived > 0) absl::StrAppend(&message, " `check --repair` can rebuild ", derived, ".");
  if (std::ranges::all_of(report.problems(), &v1::CheckReport::Problem::in_pack))
    return absl::DataLossError(message + " Copy the pack again.");
  if (left > derived)
    absl::StrAppend(&message, derived > 0 ? " For the rest, import" : " Import",
                    " what is damaged again, discard a damaged overlay, or restore a backup.");
  return absl::DataLossError(message);
}

}  // namespace vicinity::cli
