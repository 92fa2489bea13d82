#include "daemon/instances/population.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "proto/batch.h"
#include "proto/convert.h"
#include "proto/hash.h"
#include "proto/population.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity {
namespace {

// Each costs every viewer a grid of its own.
constexpr size_t kMaxFamilies = 256;

bool SameSettings(const v1::Model& a, const v1::Model& b) {
  const auto settings = [](const v1::Lod& lod) {
    return std::tuple(lod.distance(), lod.merged(), lod.min_extent(), lod.min_count());
  };
  return std::ranges::equal(a.lods(), b.lods(), {}, settings, settings);
}

void Descend(const Site& site, const MapRect& rect, const MapRect& square, double side,
             absl::FunctionRef<void(const MapRect&)> visit) {
  const MapRect both = rect.Intersect(square);
  const double half = square.size()[0] / 2;
  // While the square holds all that is asked for, its quarters would repeat the test.
  const bool narrows = both.min != rect.min || both.max != rect.max || half < side;
  if (both.empty() || (narrows && site.Covers(both) == Coverage::kNone)) return;
  if (half < side) return visit(both);
  for (int quarter = 0; quarter < 4; ++quarter) {
    const glm::dvec2 low = square.min + glm::dvec2(quarter & 1, quarter >> 1) * half;
    Descend(site, rect, {low, low + half}, side, visit);
  }
}

// The street's model too.
std::vector<Site::Model> ModelsOf(const Site& site) {
  std::vector<Site::Model> models(site.mix().begin(), site.mix().end());
  if (site.street()) models.push_back(*site.street());
  return models;
}

}  // namespace

void Population::Rule::ForEachTile(const MapRect& rect, double count,
                                   absl::FunctionRef<void(const MapRect&)> visit) const {
  const double side = std::clamp(std::sqrt(count / density) / 1.5, 1.0, 0x1p20);
  Descend(*site, rect.Intersect(site->bounds()), MapRect::Around({0, 0}, 0x1p35), side, visit);
}

absl::StatusOr<std::shared_ptr<const Population>> Population::Make(v1::Population message, AssetFinder find) {
  VIC_RETURN_IF_ERROR(ValidatePopulation(message));
  auto population = std::make_shared<Population>();
  population->message_ = std::move(message);
  std::string digests;
  for (const v1::Model& model : population->message_.models()) {
    VIC_RETURN_IF_ERROR(population->AddModel(model, find));
    absl::StrAppend(&digests, Hash64(model.SerializeAsString()), " ");
  }
  for (const v1::Placement& placement : population->message_.placements()) {
    VIC_RETURN_IF_ERROR(population->AddRule(placement));
    absl::StrAppend(&digests, population->rules_.back().digest, " ");
  }
  population->digest_ = digests.empty() ? 0 : Hash64(digests);
  for (uint32_t family = 0; family < population->families_.size(); ++family)
    VIC_RETURN_IF_ERROR(population->PlanFamily(family));
  return population;
}

std::optional<uint32_t> Population::FindModel(const std::string& name) const {
  const auto found = model_names_.find(name);
  return found == model_names_.end() ? std::nullopt : std::optional(found->second);
}

absl::Status Population::AddModel(const v1::Model& model, AssetFinder find) {
  const std::string user = absl::StrCat("model \"", model.name(), "\"");
  ModelAssets assets = {.model = &model};
  for (const v1::Lod& lod : model.lods()) {
    VIC_ASSIGN_OR_RETURN(assets.meshes.emplace_back(), find(lod.mesh(), user));
    const v1::Mesh& mesh = assets.meshes.back().mesh();
    const Box bounds = {FromProto(mesh.min()), FromProto(mesh.max())};
    if (mesh.primitives().empty() || !IsFinite(bounds.min) || !IsFinite(bounds.max))
      return absl::InvalidArgumentError(
          absl::StrCat("The ", user, " has an LOD that is not a mesh, is empty or is not finite."));
    assets.bounds = assets.bounds.Union(bounds);
  }
  const auto kin = std::ranges::find_if(
      models_, [&](const ModelAssets& other) { return SameSettings(model, *other.model); });
  assets.family = kin != models_.end() ? kin->family : families_.size();
  if (assets.family == kMaxFamilies)
    return absl::InvalidArgumentError(
        absl::StrCat("The models have more than ", kMaxFamilies,
                     " different LOD settings. Let more of them share their distances."));
  if (kin == models_.end()) families_.push_back({.distance = model.lods().rbegin()->distance()});
  model_names_[model.name()] = models_.size();
  models_.push_back(std::move(assets));
  return absl::OkStatus();
}

absl::Status Population::AddRule(const v1::Placement& placement) {
  const auto named = [&](const std::string& name) {
    return Site::Model{model_names_.at(name), models_[model_names_.at(name)].bounds};
  };
  std::vector<Site::Model> mix;
  for (const v1::Placement::Choice& choice : placement.mix()) mix.push_back(named(choice.model()));
  const std::string& street = placement.district().street_model();
  Rule& rule = rules_.emplace_back();
  rule.site = std::make_unique<const Site>(placement, std::move(mix),
                                           street.empty() ? std::nullopt : std::optional(named(street)));
  VIC_ASSIGN_OR_RETURN(rule.placer,
                       placement.has_district() ? MakeDistrict(*rule.site) : MakeScatter(*rule.site));
  rule.density = DensityOf(placement);
  ground_reach_ = std::max(ground_reach_, rule.placer->ground_reach());
  std::string inputs = placement.SerializeAsString();
  for (const Site::Model& model : ModelsOf(*rule.site)) {
    inputs += ToProto(model.bounds.min).SerializeAsString() + ToProto(model.bounds.max).SerializeAsString();
    const uint32_t family = models_[model.index].family;
    if (std::ranges::count(rule.families, family) == 0) rule.families.push_back(family);
    const double radius = glm::length(glm::max(glm::abs(model.bounds.min), glm::abs(model.bounds.max)));
    families_[family].reach =
        std::max(families_[family].reach, radius * rule.placer->MaxScale(*rule.site, model));
  }
  rule.digest = Hash64(inputs);
  return absl::OkStatus();
}

absl::Status Population::PlanFamily(uint32_t index) {
  const v1::Model& first = *std::ranges::find(models_, index, &ModelAssets::family)->model;
  std::vector<LodNeeds> needs;
  for (const v1::Lod& lod : first.lods())
    needs.push_back({lod.distance(), lod.min_extent(), lod.min_count()});
  for (const ModelAssets& model : models_) {
    for (uint32_t lod = 0; model.family == index && lod < needs.size(); ++lod)
      needs[lod].instance_bytes = std::max(needs[lod].instance_bytes, model.InstanceBytes(lod));
  }
  Family& family = families_[index];
  std::vector<std::pair<double, double>> shares;  // Of each rule: its density, and all its instances.
  double density = 0;
  for (const Rule& rule : rules_) {
    if (std::ranges::count(rule.families, index) == 0) continue;
    double weights = 0;
    double own = 0;
    for (size_t choice = 0; choice < rule.site->mix().size(); ++choice) {
      const double weight = rule.site->placement().mix(static_cast<int>(choice)).weight();
      weights += weight;
      own += models_[rule.site->mix()[choice].index].family == index ? weight : 0;
    }
    const double share = own > 0 ? own / weights : 1;
    const double total = ExpectedInstances(rule.site->placement()) * share;
    shares.emplace_back(rule.density * share, total);
    // A patch that is smaller than a far square counts as spread over one.
    density = std::max(density, std::min(rule.density * share, total / std::pow(family.distance / 4, 2)));
  }

  family.tiers = PlanTiers(needs, density);
  // A giant among its models must not have every viewer search without end.
  family.reach = std::min(family.reach, family.distance);
  std::string shape;
  for (const LodTier& tier : family.tiers) {
    absl::StrAppend(&shape, tier.side, " ", tier.lod, " ", needs[tier.lod].distance, " ",
                    first.lods(static_cast<int>(tier.lod)).merged(), " ");
    double count = 0;
    for (const auto& [own_density, total] : shares)
      count = std::max(count, std::min(total, own_density * tier.side * tier.side));
    if (const double bytes = count * needs[tier.lod].instance_bytes; bytes > kMaxBatchBytes / 2.0) {
      return absl::InvalidArgumentError(
          absl::StrFormat("The model \"%s\" is refused: a batch of its LOD %d would hold %.0f instances in "
                          "%s, and the limit is %s. Lower the density, shorten that LOD's distance or its "
                          "least group size, or do not merge it.",
                          first.name(), tier.lod, count, FormatBytes(static_cast<uint64_t>(bytes)),
                          FormatBytes(kMaxBatchBytes / 2)));
    }
  }
  for (uint64_t hash = Hash64(shape);; ++hash) {
    family.id = hash % (1U << BatchId::kFamilyBits);
    if (std::ranges::count(std::span(families_).first(index), family.id, &Family::id) == 0)
      return absl::OkStatus();
  }
}

}  // namespace vicinity
