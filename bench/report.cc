#include "bench/report.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace vicinity::bench {
namespace {

std::string JsonField(const std::string& key, double value) {
  return absl::StrCat(", \"", key, "\": ", std::isfinite(value) ? absl::StrCat(value) : "null");
}

std::string TextLine(const std::string& label, double value, const std::string& unit) {
  const int decimals = value == std::round(value) ? 0 : value >= 100 ? 1 : value >= 1 ? 2 : 3;
  return absl::StrFormat("  %-52s %10.*f%s\n", label, decimals, value, unit.empty() ? "" : " " + unit);
}

}  // namespace

Report CompareMedians(const Samples& ours, const Samples& peer, const std::string& unit) {
  return {unit,
          ours.Median(),
          peer.Median(),
          {{"runs", "runs of each", static_cast<double>(ours.size())},
           {"ours_best", "ours, best run", ours.Min(), unit},
           {"ours_worst", "ours, worst run", ours.Max(), unit},
           {"peer_best", "peer, best run", peer.Min(), unit},
           {"peer_worst", "peer, worst run", peer.Max(), unit}}};
}

std::string ToJson(const std::string& name, const Report& report, const BenchWorld* world) {
  std::string json = absl::StrCat(R"({"name": ")", name, "\"", JsonField("ours", report.ours),
                                  JsonField("peer", report.peer), R"(, "unit": ")", report.unit, "\"",
                                  JsonField("ratio", report.ours / report.peer));
  for (const Report::Figure& figure : report.figures) {
    const std::string suffix = figure.unit.empty() ? "" : "_" + absl::AsciiStrToLower(figure.unit);
    json += JsonField(figure.key + suffix, figure.value);
  }
  if (world == nullptr) return json + "}\n";
  return absl::StrCat(json, R"(, "source": ")", world->generated ? "generated" : "terrain3d",
                      R"(", "shared_strips": )", world->shared_strips, "}\n");
}

std::string ToText(const std::string& title, const Report& report, const BenchWorld* world) {
  std::string text = absl::StrCat(title, "\n", TextLine("ours", report.ours, report.unit),
                                  TextLine("peer: " + report.peer_name, report.peer, report.unit),
                                  TextLine("ratio", report.ours / report.peer, ""), "\n");
  for (const Report::Figure& figure : report.figures)
    text += TextLine(figure.label, figure.value, figure.unit);
  if (world == nullptr) return text + "\n";
  return absl::StrCat(text, "  The 700 world is made from ",
                      world->generated ? "generated terrain, as the Terrain3D regions were not found"
                                       : "real Terrain3D regions",
                      "; ", world->shared_strips, " strips are shared.\n\n");
}

}  // namespace vicinity::bench
