#include "daemon/survey/gauge.h"

#include <algorithm>

#include "daemon/areas/asset_table.h"
#include "daemon/interest/terrain_policy.h"
#include "daemon/objects/object_pages.h"
#include "proto/status_macros.h"

namespace vicinity::survey {
namespace {

// In the units of Pace.
constexpr double kPlaceWork = 100;
constexpr double kClaimWork = 0.3;
constexpr double kLookupWork = 6;
constexpr double kPagedObjectWork = 2;
constexpr double kBakeWork = 40;
constexpr double kInstanceWork = 0.8;
constexpr double kBakedByteWork = 0.004;
constexpr double kGroundSampleWork = 0.004;

std::optional<Grid> GridOf(const Subject& subject) {
  return subject.terrain() != nullptr ? std::optional(subject.terrain()->grid()) : std::nullopt;
}

// About how many a bake reads, also where the ground then refuses every instance.
double GroundSamplesUnder(const Subject& subject, const BatchId& id) {
  const Population& population = subject.population();
  const Family* family = FamilyOf(population.families(), id);
  if (family == nullptr || subject.terrain() == nullptr) return 0;
  const Grid& grid = subject.terrain()->grid();
  const double strip = 1.0 * kStripRows * grid.region_size;
  const MapRect square = family->Square(id);
  double samples = 0;
  for (const Population::Rule& rule : population.rules()) {
    if (std::ranges::count(rule.families, family - population.families().data()) == 0 ||
        rule.site->Covers(square) == Coverage::kNone)
      continue;
    const glm::dvec2 size = square.Intersect(rule.site->bounds()).size();
    const double area = size[0] * size[1];
    samples = std::max(
        samples, strip + area * std::min(1 / (grid.spacing[0] * grid.spacing[1]), rule.density * strip));
  }
  return samples;
}

// Wants at least the objects and batches that `viewer` would keep. The policies then say which it does keep.
Viewer Widened(Viewer viewer) {
  Reach& reach = viewer.reach;
  reach.lod_scale *= 1 + reach.lod_hysteresis;
  reach.lod_interval *= 1 + reach.lod_hysteresis;
  // With fewer levels than all, instances end where the ground does.
  if (reach.levels != 0) {
    reach.distance = static_cast<uint32_t>(RetainedWindow(reach, 1).radius);
    reach.circle = false;
  }
  double band = 0;
  for (const ObjectRule& rule : *viewer.rules) band = std::max(band, rule.hysteresis);
  viewer.zoom /= 1 + band;
  return viewer;
}

}  // namespace

Gauge::Gauge(const Subject& subject, Setup setup, Pace& pace)
    : subject_(subject),
      setup_(std::move(setup)),
      pace_(pace),
      baker_(subject.store(), 0),
      batches_(subject.population().families(), GridOf(subject),
               [this](const ItemKey& key) { return std::optional(items_.BoundsOf(key)); }),
      objects_(std::make_shared<ObjectSpace>(), GridOf(subject), [] {}),
      areas_(objects_, subject.view().areas, setup_.filter, GridOf(subject), [] {}),
      policies_(areas_.policies()) {
  areas_.Attach(idle_stream_);
  std::erase_if(policies_, [](const Policy& policy) { return policy.of_client; });
  if (setup_.filter.renders()) policies_.push_back(batches_.policy());
  policies_.push_back(objects_.policy());
  if (subject.terrain() != nullptr)
    policies_.push_back(areas_.WithAttachments(TerrainPolicy(subject.terrain()->grid())));
  ReadPages();
}

absl::StatusOr<Reading> Gauge::Measure(const glm::dvec3& position) {
  Viewer viewer = setup_.viewer;
  viewer.position = position;
  Reading reading;
  reading.on_arrival = Hold({viewer}, Strength::kWant);

  // As if the client had brought every area and stand-in nearby from an earlier connection.
  for (const Reaching what : {Reaching::kExtents, Reaching::kStandIn}) {
    areas_.view().ForEachNear(what, position, 1, [&](const PlacedArea& area) {
      areas_.Resume(what == Reaching::kExtents ? area.mark->key : StandInKey(area.mark->key));
    });
  }
  reading.with_hysteresis = Hold({Widened(viewer), viewer}, Strength::kRetain);
  areas_.EndResume();

  for (const ItemKey& key : std::exchange(followed_, {})) areas_.Forget(key);
  // A second for each place: chunks stay for as long as the next row of a grid may want them.
  objects_.space().Expire(clock_ += std::chrono::seconds(1), std::chrono::seconds(1024));
  items_.Trim();
  pace_.Spend(kPlaceWork);
  VIC_RETURN_IF_ERROR(pace_.Check());
  if (const std::vector<absl::Status> failures = objects_.TakeFailures(); !failures.empty())
    return failures.front();
  return reading;
}

Rooms Gauge::Hold(std::initializer_list<Viewer> stages, Strength least) {
  std::vector<ItemKey> claimed;
  for (const Policy& policy : policies_) {
    absl::flat_hash_map<ItemKey, Strength> claims;
    const auto set = [&](const ItemKey& key, Strength strength) { claims[key] = strength; };
    bool woken = false;
    const std::unique_ptr<Interest> interest = policy.make_interest();
    interest->SetWake([&] { woken = true; });
    for (const Viewer& viewer : stages) {
      do {
        interest->Update(viewer, set);
      } while (ReadPages() || std::exchange(woken, false));
    }
    for (const auto& [key, strength] : claims) {
      if (strength >= least) claimed.push_back(key);
    }
    pace_.Spend(kClaimWork * static_cast<double>(claims.size()));
    interest->Release([](const ItemKey& /*key*/, Strength /*strength*/) {});
  }
  const Rooms held = items_.Weigh(claimed);
  // An area is one claim, and may be many objects.
  pace_.Spend(kClaimWork / 4 * static_cast<double>(held[ItemKind::kObject].slots));
  return held;
}

bool Gauge::ReadPages() {
  bool any = false;
  while (const std::optional<PageRequest> request = objects_.space().TakeRequest()) {
    const Page page = ReadStoredPage(subject_.objects(), *request);
    objects_.space().Loaded(page);
    if (!request->tiles.empty())
      pace_.Spend(kPagedObjectWork * static_cast<double>(page.objects.size() + request->tiles.size()));
    any = true;
  }
  return any;
}

Sighting Gauge::Describe(const ItemKey& key) {
  if (absl::Status status = pace_.Check(); !status.ok()) return {.lookup = std::move(status)};
  pace_.Spend(kLookupWork);
  if (areas_.Serves(key)) {
    followed_.push_back(key);
    std::optional<Sighting> sighting = areas_.Peek(key);
    while (!sighting && ReadPages()) sighting = areas_.Peek(key);
    return sighting.value_or(Sighting{.lookup = absl::InternalError("It could not be read.")});
  }
  if (const std::optional<BatchId> id = BatchId::FromKey(key)) return {.lookup = DescribeBatch(*id)};
  if (key.kind == ItemKind::kAsset) return {.lookup = DescribeAsset(subject_.store(), key)};
  return {.lookup = DescribeRegion(RegionId::FromKey(key))};
}

Lookup Gauge::DescribeRegion(const RegionId& id) {
  const TerrainView& terrain = *subject_.terrain();
  VIC_ASSIGN_OR_RETURN(const RecordPtr record, terrain.Resolve(id, [this] { return !pace_.Check().ok(); }));
  return vicinity::Describe(terrain.format(), record, setup_.layers);
}

Lookup Gauge::DescribeBatch(const BatchId& id) {
  VIC_ASSIGN_OR_RETURN(const BakedPtr batch, baker_.Get(subject_.view(), id, /*may_bake=*/true));
  pace_.Spend(kGroundSampleWork * GroundSamplesUnder(subject_, id));
  v1::Batch header;
  if (batch->description != nullptr && header.ParseFromString(batch->description->header)) {
    pace_.Spend(kBakeWork + kBakedByteWork * static_cast<double>(header.size()));
    for (const v1::Batch::Run& run : header.runs()) pace_.Spend(kInstanceWork * run.count());
  }
  return batch->description;
}

}  // namespace vicinity::survey
