#include <algorithm>
#include <numeric>

#include "absl/strings/str_format.h"
#include "daemon/areas/asset_table.h"
#include "daemon/store/keys.h"
#include "daemon/survey/search.h"
#include "daemon/survey/surveys.h"
#include "daemon/terrain/terrain_draft.h"
#include "proto/convert.h"
#include "proto/convert_asset.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"

namespace vicinity::survey {
namespace {

constexpr double kMostGivenSteps = 512;

absl::Status CheckRange(const char* name, double value, double least, double most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("%s must be from %g to %g, not %g.", name, least, most, value));
}

absl::Status CheckRequest(const v1::GetBudgetRequest& request) {
  VIC_RETURN_IF_ERROR(CheckRange("The number of viewers", request.viewers(), 1, kMaxViewers));
  VIC_RETURN_IF_ERROR(CheckRange("The number of rules", request.rules_size(), 0, kMaxRules));
  VIC_RETURN_IF_ERROR(CheckRange("The number of asset tags", request.assets().tags_size(), 0, kMaxTags));
  VIC_RETURN_IF_ERROR(CheckRange("The step", request.step(), 0, kMaxCoordinate));
  VIC_RETURN_IF_ERROR(CheckRange("The height", request.height(), -1e6, 1e6));
  return CheckRange("The effort", request.effort(), 0.001, 10000);
}

absl::StatusOr<Setup> ReadSetup(const v1::GetBudgetRequest& request, const TerrainView* terrain) {
  const v1::Viewer& message = request.viewer();
  Setup setup;
  Reach& reach = setup.viewer.reach = {.distance = message.distance(),
                                       .hysteresis = message.hysteresis(),
                                       .circle = message.shape() == v1::SHAPE_CIRCLE,
                                       .levels = message.levels(),
                                       .opens_areas = !message.ignores_areas(),
                                       .lod_scale = message.lod_scale(),
                                       .lod_interval = message.lod_interval(),
                                       .lod_hysteresis = message.lod_hysteresis()};
  VIC_RETURN_IF_ERROR(reach.Validate());
  setup.viewer.zoom = message.zoom() == 0 ? 1 : message.zoom();
  VIC_RETURN_IF_ERROR(CheckRange("A viewer's zoom", setup.viewer.zoom, 1 / kMaxZoom, kMaxZoom));
  std::vector<ObjectRule> rules;
  for (const v1::ObjectRule& rule : request.rules())
    VIC_RETURN_IF_ERROR(rules.emplace_back(FromProto(rule)).Validate());
  setup.viewer.rules = std::make_shared<const std::vector<ObjectRule>>(std::move(rules));
  if (request.has_assets())
    setup.filter.tags.emplace(request.assets().tags().begin(), request.assets().tags().end());
  if (terrain == nullptr) return setup;

  VIC_RETURN_IF_ERROR(reach.ValidateFor(terrain->grid()));
  for (const std::string& name : request.layers()) {
    VIC_ASSIGN_OR_RETURN(const size_t layer, FindLayer(terrain->format(), name));
    if (std::ranges::count(setup.layers, layer) == 0) setup.layers.push_back(layer);
  }
  if (request.layers().empty()) {
    setup.layers.resize(terrain->format().layers.size());
    std::iota(setup.layers.begin(), setup.layers.end(), 0);
  }
  return setup;
}

// No number of viewers holds more than the world has.
absl::StatusOr<Rooms> Ceilings(const Subject& subject, const Census& census, const AssetFilter& filter,
                               uint64_t region_slots, Pace& pace) {
  Rooms most;
  VIC_ASSIGN_OR_RETURN(const uint64_t objects, subject.CountObjects());
  const uint64_t areas = subject.view().areas->catalog()->marks().size();
  most[ItemKind::kRegion] = {region_slots, UINT64_MAX};
  most[ItemKind::kArea] = {areas, UINT64_MAX};
  most[ItemKind::kObject] = {objects + census.area_objects, UINT64_MAX};
  most[ItemKind::kBatch] = {subject.population().empty() ? areas : UINT64_MAX, UINT64_MAX};
  const auto add_asset = [&](std::string_view name, std::string_view /*record*/) {
    ItemKey key = TrailingObjectKey(name);
    key.kind = ItemKind::kAsset;
    const std::optional<v1::Asset> asset = FindAsset(subject.store(), key).value_or(std::nullopt);
    if (asset && filter.Takes(asset->tag())) most[ItemKind::kAsset] += {1, AssetBytes(*asset)};
    return pace.Check();
  };
  VIC_RETURN_IF_ERROR(subject.store().TakeSnapshot()->Scan(AssetRecordKey(std::nullopt), add_asset));
  return most;
}

// Baking takes nearly all the work in a large forest, and would leave little for finding the worst of the
// other kinds. So a search without instances comes first, and adds its results to the hot spots. Returns how
// many places it visited.
absl::StatusOr<size_t> Scout(const Subject& subject, Setup setup, SearchPlan plan, Census& census,
                             Pace& pace) {
  if (subject.population().empty() || !setup.filter.renders() || setup.viewer.reach.lod_scale == 0) return 0;
  setup.viewer.reach.lod_scale = 0;
  plan.effort /= 3;
  plan.step = 0;
  Gauge gauge(subject, std::move(setup), pace);
  Search search(subject, census, plan, gauge, pace);
  VIC_RETURN_IF_ERROR(search.Run());
  const std::vector<Place> worst = search.WorstPlaces();
  census.spots.insert(census.spots.begin(), worst.begin(), worst.end());
  census.sure_spots = worst.size();
  return search.visits();
}

std::string AreaAt(const AreaView& areas, const glm::dvec3& position) {
  const AreaMark* smallest = nullptr;
  areas.ForEachNear(Reaching::kExtents, position, 1, [&](const PlacedArea& area) {
    if (area.mark->close.Gap(area.ToLocal(position)) <= 0 &&
        (smallest == nullptr || area.mark->close.Reach() < smallest->close.Reach()))
      smallest = area.mark;
  });
  return smallest != nullptr ? smallest->name : "";
}

// All but `all_viewers`. Returns the amount with hysteresis.
uint64_t WriteFigure(const Search& search, const AreaView& areas, Figure figure,
                     v1::Budget::Figure& message) {
  const auto write_peak = [&](Rooms Reading::* state, v1::Budget::Peak& peak) {
    const Visit& visit = search.Worst(figure, state);
    const Rooms& held = visit.reading.*state;
    peak.set_amount(figure.Of(held));
    *peak.mutable_position() = ToProto(visit.place.position);
    peak.set_area(AreaAt(areas, visit.place.position));
    for (const ItemKind kind : kItemKinds) {
      peak.add_slots(held[kind].slots);
      peak.add_bytes(held[kind].bytes);
    }
  };
  write_peak(&Reading::on_arrival, *message.mutable_on_arrival());
  write_peak(&Reading::with_hysteresis, *message.mutable_with_hysteresis());
  const std::vector<uint64_t> heat = search.Heat(figure);
  message.mutable_heat()->Add(heat.begin(), heat.end());
  return message.with_hysteresis().amount();
}

// Viewers that are far apart share nothing but what the ceilings force them to.
void WriteFigures(const Search& search, const AreaView& areas, const ItemGraph& items, uint64_t viewers,
                  const Rooms& ceilings, v1::Budget& budget) {
  uint64_t all_bytes = 0;
  for (const ItemKind kind : kItemKinds) {
    v1::Budget::OfKind& own = *budget.add_kinds();
    own.set_kind(static_cast<v1::Kind>(kind));
    own.set_largest_item_bytes(items.largest_bytes(kind));
    const Room one = {WriteFigure(search, areas, Figure::Slots(kind), *own.mutable_slots()),
                      WriteFigure(search, areas, Figure::Bytes(kind), *own.mutable_bytes())};
    const uint64_t slots = std::max(one.slots, std::min(viewers * one.slots, ceilings[kind].slots));
    const uint64_t bytes = std::max(
        one.bytes, std::min({viewers * one.bytes, ceilings[kind].bytes, slots * items.largest_bytes(kind)}));
    own.mutable_slots()->set_all_viewers(slots);
    own.mutable_bytes()->set_all_viewers(bytes);
    all_bytes += bytes;
  }
  const uint64_t one = WriteFigure(search, areas, Figure::Memory(), *budget.mutable_memory());
  budget.mutable_memory()->set_all_viewers(std::min(viewers * one, all_bytes));
}

}  // namespace

absl::StatusOr<v1::Budget> SurveyBudget(World& world, const v1::GetBudgetRequest& request, Pace& pace) {
  VIC_RETURN_IF_ERROR(CheckRequest(request));
  VIC_ASSIGN_OR_RETURN(const Subject subject, Subject::Open(world, request.overlay()));
  VIC_RETURN_IF_ERROR(subject.population().error());
  VIC_ASSIGN_OR_RETURN(const Setup setup, ReadSetup(request, subject.terrain()));
  SearchPlan plan = {.limits = MapRect::Around({0, 0}, kMaxCoordinate),
                     .step = request.step(),
                     .height = request.height(),
                     .effort = request.effort()};
  for (const ObjectRule& rule : *setup.viewer.rules)
    plan.spread = std::max(plan.spread, 2 * rule.radius * (1 + rule.hysteresis));
  if (request.has_bounds()) {
    VIC_ASSIGN_OR_RETURN(plan.limits, ReadBounds(request.bounds()));
  }
  VIC_ASSIGN_OR_RETURN(Census census, TakeCensus(subject, plan.limits, plan.spread, pace));
  plan.grid = request.has_bounds() ? plan.limits : subject.Bounds(census.object_bounds);
  if (const double longer = std::max(plan.grid.size()[0], plan.grid.size()[1]);
      plan.step > 0 && plan.step < longer / kMostGivenSteps) {
    return absl::InvalidArgumentError(
        absl::StrFormat("A step of %g m takes more than %g to cross %g m. Use one of at least %g m, or "
                        "survey a smaller part.",
                        plan.step, kMostGivenSteps, longer, std::ceil(longer / kMostGivenSteps)));
  }

  VIC_ASSIGN_OR_RETURN(const size_t scouted, Scout(subject, setup, plan, census, pace));
  Gauge gauge(subject, setup, pace);
  Search search(subject, census, plan, gauge, pace);
  VIC_RETURN_IF_ERROR(search.Run());

  v1::Budget budget;
  if (const TerrainView* terrain = subject.terrain()) {
    const Grid& grid = terrain->grid();
    budget.set_region_slots(RequiredSlots(grid, std::vector(request.viewers(), setup.viewer.reach)));
    for (const uint32_t layer : setup.layers)
      budget.add_layer_bytes(uint64_t{SampleBytes(terrain->format().layers[layer].type)} * grid.side() *
                             grid.side());
  }
  VIC_ASSIGN_OR_RETURN(
      const Rooms ceilings,
      request.viewers() > 1 ? Ceilings(subject, census, setup.filter, budget.region_slots(), pace) : Rooms());
  WriteFigures(search, *subject.view().areas, gauge.items(), request.viewers(), ceilings, budget);
  WriteBounds(plan.grid, *budget.mutable_bounds());
  budget.set_step(search.step());
  budget.set_columns(search.points()[0]);
  budget.set_rows(search.points()[1]);
  budget.set_places(scouted + search.visits());
  budget.set_cut_short(search.cut_short());
  for (const std::string& problem : gauge.items().problems()) budget.add_problems(problem);
  return budget;
}

}  // namespace vicinity::survey
