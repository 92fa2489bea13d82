#include "cli/areas/area_report.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/output.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

using Counts = v1::ImportAreasResponse::Counts;

uint64_t Changed(const Counts& counts) { return counts.added() + counts.replaced() + counts.removed(); }

Json CountsJson(const Counts& counts) {
  return Json::Object({{"added", counts.added()},
                       {"replaced", counts.replaced()},
                       {"removed", counts.removed()},
                       {"unchanged", counts.unchanged()}});
}

std::string CountsLine(const char* name, const Counts& counts) {
  if (Changed(counts) + counts.unchanged() == 0) return "";
  return Field(name, absl::StrFormat("%d added, %d replaced, %d removed, %d unchanged", counts.added(),
                                     counts.replaced(), counts.removed(), counts.unchanged()));
}

}  // namespace

bool HasChanges(const v1::ImportAreasResponse& response) {
  return Changed(response.areas()) + Changed(response.objects()) + Changed(response.attachments()) > 0;
}

Json ChangesJson(const v1::ImportAreasResponse& response) {
  return Json::Object({{"changed", HasChanges(response)},
                       {"areas", CountsJson(response.areas())},
                       {"objects", CountsJson(response.objects())},
                       {"attachments", CountsJson(response.attachments())},
                       {"new_assets", response.new_assets()},
                       {"new_asset_bytes", response.new_asset_bytes()},
                       {"kept_edits", response.kept_edits()}});
}

std::string ChangesText(const v1::ImportAreasResponse& response) {
  std::string text = CountsLine("Areas", response.areas()) + CountsLine("Objects", response.objects()) +
                     CountsLine("Attachments", response.attachments());
  if (response.new_assets() > 0)
    text += Field("Assets",
                  absl::StrCat(response.new_assets(), " new, of ", FormatBytes(response.new_asset_bytes())));
  if (response.kept_edits() > 0)
    text += Field("Edits", absl::StrCat(response.kept_edits(), " kept as committed; --force replaces them"));
  return text;
}

Json VectorJson(const v1::Vec3& vector) { return Json::Array({vector.x(), vector.y(), vector.z()}); }

Json ExtentJson(const v1::Extent& extent) {
  return extent.has_half_extents() ? VectorJson(extent.half_extents()) : Json(extent.radius());
}

std::string ExtentText(const v1::Extent& extent) {
  const v1::Vec3& half = extent.half_extents();
  return extent.has_half_extents() ? absl::StrFormat("%g x %g x %g m", half.x(), half.y(), half.z())
                                   : FormatMetres(extent.radius());
}

Json TextOrNull(const std::string& text) { return text.empty() ? Json(nullptr) : Json(text); }

}  // namespace vicinity::cli
