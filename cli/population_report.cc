#include "cli/population_report.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/output.h"
#include "proto/text.h"

namespace vicinity::cli {

Json PopulationJson(const v1::PopulationSummary& summary) {
  Json placements = Json::Array();
  for (const v1::PopulationSummary::Count& count : summary.placements())
    placements.Append(Json::Object({{"name", count.placement()}, {"instances", count.instances()}}));
  Json models = Json::Array();
  for (const std::string& model : summary.models()) models.Append(model);
  return Json::Object({{"instances", summary.instances()}, {"placements", placements}, {"models", models}});
}

std::string PopulationText(const v1::PopulationSummary& summary, bool estimated) {
  if (summary.models().empty() && summary.instances() == 0) return Field("Instances", "none");
  const char* about = estimated ? "about " : "";
  const std::string total = absl::StrCat(summary.instances());
  std::string text = Field("Models", PlainText(absl::StrJoin(summary.models(), ", ")));
  text += Field("Instances", absl::StrCat(about, total, estimated ? " (an estimate)" : ""));
  for (const v1::PopulationSummary::Count& count : summary.placements()) {
    text += Field("", absl::StrFormat("%s%*d  %s", about, static_cast<int>(total.size()), count.instances(),
                                      PlainText(count.placement())));
  }
  return text;
}

}  // namespace vicinity::cli
