#include "cli/survey/budget_report.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/output.h"
#include "cli/survey/chart.h"
#include "proto/area.h"
#include "proto/text.h"
#include "sdk/src/sizing.h"

namespace vicinity::cli {
namespace {

using Figure = v1::Budget::Figure;
using Peak = v1::Budget::Peak;

// As vicinity.h has them.
constexpr uint64_t kMostItemSlots = 1 << 20;
constexpr uint64_t kLayerAlignment = 64;
constexpr uint64_t kPageBytes = 4096;

uint64_t RoundUp(uint64_t value, uint64_t multiple) { return (value + multiple - 1) / multiple * multiple; }

const v1::Budget::OfKind& Of(const v1::Budget& budget, ItemKind kind) {
  return budget.kinds(static_cast<int>(kind) - 1);
}

Json PositionJson(const v1::Vec3& at) { return Json::Array({at.x(), at.y(), at.z()}); }

Json PeakJson(const Peak& peak) {
  Json held = Json::Object();
  for (int i = 0; i < std::min({peak.slots_size(), peak.bytes_size(), int{kItemKinds.size()}}); ++i)
    held.Set(KindName(kItemKinds[i]), Json::Object({{"slots", peak.slots(i)}, {"bytes", peak.bytes(i)}}));
  return Json::Object(
      {{"amount", peak.amount()},
       {"position", peak.amount() > 0 ? PositionJson(peak.position()) : Json(nullptr)},
       {"area", peak.amount() > 0 && !peak.area().empty() ? Json(peak.area()) : Json(nullptr)},
       {"held", held}});
}

Json FigureJson(const Figure& figure) {
  return Json::Object({{"on_arrival", PeakJson(figure.on_arrival())},
                       {"with_hysteresis", PeakJson(figure.with_hysteresis())},
                       {"all_viewers", figure.all_viewers()}});
}

std::string FormatAmount(uint64_t amount, bool bytes) {
  return bytes ? FormatBytes(amount) : absl::StrCat(amount);
}

}  // namespace

std::string FormatPlace(const Peak& peak) {
  return FormatPosition(peak.position()) + (peak.area().empty() ? "" : " in " + AreaName(peak.area()));
}

Pools::Pools(const v1::Budget& budget, double headroom) {
  const auto roomy = [&](uint64_t amount) {
    return std::max<uint64_t>(1,
                              static_cast<uint64_t>(std::ceil(static_cast<double>(amount) * (1 + headroom))));
  };
  const auto slots = [&](ItemKind kind) { return roomy(Of(budget, kind).slots().all_viewers()); };
  // An update needs room for both revisions.
  const auto arena = [&](ItemKind kind) {
    const v1::Budget::OfKind& own = Of(budget, kind);
    const uint64_t size = RoundUp(roomy(own.bytes().all_viewers()) + own.largest_item_bytes(), kPageBytes);
    bytes += size;
    return size;
  };
  using enum ItemKind;
  settings = {{"region_slots", budget.region_slots()}, {"object_slots", slots(kObject)},
              {"object_bytes", arena(kObject)},        {"area_slots", slots(kArea)},
              {"batch_slots", slots(kBatch)},          {"asset_slots", slots(kAsset)},
              {"asset_bytes", arena(kAsset)},          {"batch_bytes", arena(kBatch)}};
  uint64_t slot_bytes = 0;
  for (const uint64_t layer : budget.layer_bytes()) slot_bytes += RoundUp(layer, kLayerAlignment);
  bytes += slot_bytes * (budget.region_slots() + sdk::SpareBuffers(slot_bytes));
}

BudgetReport::BudgetReport(const v1::Budget& budget, uint32_t viewers, double headroom,
                           const std::vector<Limit>& limits)
    : budget_(budget), viewers_(viewers), headroom_(headroom), pools_(budget, headroom) {
  for (const Limit& limit : limits) Check(limit);
}

void BudgetReport::Check(const Limit& limit) {
  const bool bytes = limit.what != Limit::Of::kSlots;
  Excess excess = {"pools", pools_.bytes, limit.most};
  if (limit.what != Limit::Of::kPools) {
    const bool memory = limit.what == Limit::Of::kMemory;
    const Figure& figure = memory  ? budget_.memory()
                           : bytes ? Of(budget_, limit.kind).bytes()
                                   : Of(budget_, limit.kind).slots();
    excess = {memory ? "memory" : absl::StrCat(KindName(limit.kind), bytes ? " bytes" : " slots"),
              figure.all_viewers(), limit.most, &figure.with_hysteresis()};
  }
  if (excess.amount <= excess.limit) return;
  // Rounding must not make the two look equal.
  const bool rounded = bytes && FormatBytes(excess.amount) != FormatBytes(excess.limit);
  excess.message = absl::StrFormat("Over the limit for %s: %s, where %s is allowed", excess.figure,
                                   FormatAmount(excess.amount, rounded), FormatAmount(excess.limit, rounded));
  if (excess.place != nullptr) {
    absl::StrAppend(&excess.message,
                    viewers_ > 1 ? absl::StrCat(", for ", viewers_, " viewers of which the worst is") : ",",
                    " at ", FormatPlace(*excess.place));
  }
  excess.message += ".";
  excesses_.push_back(std::move(excess));
}

std::string BudgetReport::Verdict() const {
  return absl::StrJoin(excesses_, " ",
                       [](std::string* text, const Excess& excess) { *text += excess.message; });
}

std::vector<std::string> BudgetReport::Warnings() const {
  std::vector<std::string> warnings;
  for (const std::string& problem : budget_.problems())
    warnings.push_back(absl::StrCat("Some items are not counted. ", problem));
  if (budget_.cut_short()) {
    warnings.emplace_back(
        "The survey ran out of effort, so it may have missed a worse place. Raise --effort, or survey parts "
        "with "
        "--bounds.");
  }
  for (const auto& [name, value] : pools_.settings) {
    const std::string_view field = name;
    const uint64_t most = field == "region_slots" ? kMaxRegionSlots : kMostItemSlots;
    if (field.ends_with("_slots") && value > most)
      warnings.push_back(absl::StrCat("The SDK takes at most ", most, " ", name, ". Lower the settings."));
  }
  return warnings;
}

std::string BudgetReport::Table() const {
  std::vector<std::vector<std::string>> rows = {{"Worst", "On arrival", "At x, y, z", "With hysteresis"}};
  if (viewers_ > 1) rows[0].push_back(FormatCount(viewers_, "viewer"));
  rows[0].emplace_back("At x, y, z");
  const auto add = [&](const std::string& name, const Figure& figure, bool bytes) {
    const Peak& fresh = figure.on_arrival();
    const Peak& most = figure.with_hysteresis();
    std::vector<std::string>& row = rows.emplace_back();
    row = {name, FormatAmount(fresh.amount(), bytes),
           fresh.amount() > 0 ? FormatPosition(fresh.position()) : "", FormatAmount(most.amount(), bytes)};
    if (viewers_ > 1) row.push_back(FormatAmount(figure.all_viewers(), bytes));
    row.push_back(most.amount() > 0 ? FormatPlace(most) : "");
  };
  add("memory", budget_.memory(), true);
  for (const ItemKind kind : kItemKinds) {
    add(absl::StrCat(KindName(kind), " slots"), Of(budget_, kind).slots(), false);
    // An area has no data of its own.
    if (kind != ItemKind::kArea) add(absl::StrCat(KindName(kind), " bytes"), Of(budget_, kind).bytes(), true);
  }

  std::vector<int> widths(rows[0].size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], static_cast<int>(row[i].size()));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const bool number = i != 0 && i != 2 && i + 1 != row.size();
      absl::StrAppendFormat(&line, "%*s  ", number ? widths[i] : -widths[i], PlainText(row[i]));
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string BudgetReport::Text() const {
  const v1::MapBounds& bounds = budget_.bounds();
  std::string text = absl::StrFormat(
      "Visited %s over %s x %s, with a grid of %s.\n\n%s\nPools for vic_settings, with %g%% headroom: %s in "
      "all\n",
      FormatCount(budget_.places(), "place"), FormatMetres(bounds.max_x() - bounds.min_x()),
      FormatMetres(bounds.max_z() - bounds.min_z()), FormatMetres(budget_.step()), Table(), 100 * headroom_,
      FormatBytes(pools_.bytes));
  for (const auto& [name, value] : pools_.settings) {
    absl::StrAppendFormat(&text, "  %-12s = %d%s\n", name, value,
                          std::string_view(name).ends_with("_bytes") ? " (" + FormatBytes(value) + ")" : "");
  }
  return text;
}

Json BudgetReport::ToJson() const {
  Json kinds = Json::Object();
  for (const ItemKind kind : kItemKinds) {
    kinds.Set(KindName(kind), Json::Object({{"slots", FigureJson(Of(budget_, kind).slots())},
                                            {"bytes", FigureJson(Of(budget_, kind).bytes())}}));
  }
  Json pools = Json::Object();
  for (const auto& [name, value] : pools_.settings) pools.Set(name, value);
  Json exceeded = Json::Array();
  for (const Excess& excess : excesses_) {
    exceeded.Append(Json::Object(
        {{"figure", excess.figure},
         {"amount", excess.amount},
         {"limit", excess.limit},
         {"position", excess.place != nullptr ? PositionJson(excess.place->position()) : Json(nullptr)},
         {"message", excess.message}}));
  }
  Json problems = Json::Array();
  for (const std::string& problem : budget_.problems()) problems.Append(problem);
  return Json::Object({{"viewers", viewers_},
                       {"memory", FigureJson(budget_.memory())},
                       {"kinds", kinds},
                       {"pools", pools},
                       {"pool_bytes", pools_.bytes},
                       {"exceeded", exceeded},
                       {"bounds", BoundsJson(budget_.bounds())},
                       {"step", budget_.step()},
                       {"places", budget_.places()},
                       {"cut_short", budget_.cut_short()},
                       {"problems", problems}});
}

}  // namespace vicinity::cli
