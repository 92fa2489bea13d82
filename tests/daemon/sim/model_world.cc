#include "tests/daemon/sim/model_world.h"

#include <cmath>
#include <glm/geometric.hpp>

#include "daemon/interest/terrain_policy.h"

namespace vicinity::test {
namespace {

Strength ThingStrength(const Viewer& viewer, const glm::dvec3& position) {
  const double gap = viewer.everything ? 0 : glm::distance(viewer.position, position);
  const double radius = kThingMetres * viewer.reach.distance;
  return gap <= radius ? Strength::kWant : gap <= 1.25 * radius ? Strength::kRetain : Strength::kNone;
}

class ThingInterest final : public Interest {
 public:
  explicit ThingInterest(const ModelWorld& world) : world_(world) {}

  bool Update(const Viewer& viewer, SetClaim set) override {
    position_ = viewer.position;
    for (const auto& [key, position] : world_.positions) {
      const Strength strength = ThingStrength(viewer, position);
      if (std::exchange(claims_[key], strength) != strength) set(key, strength);
    }
    return true;
  }
  void Release(SetClaim set) override {
    for (const auto& [key, strength] : claims_) set(key, Strength::kNone);
  }
  Rank RankOf(const ItemKey& key) const override {
    const double distance = glm::distance(position_, world_.positions.at(key)) / kThingMetres;
    return {distance < 0.5 ? Tier::kRequired : Tier::kDetail, distance, distance};
  }
  Box CompleteBounds(absl::FunctionRef<bool(const ItemKey&)>) const override { return Box::Everywhere(); }

 private:
  const ModelWorld& world_;
  glm::dvec3 position_{0};
  std::map<ItemKey, Strength> claims_;
};

Strength RegionStrength(const Grid& grid, const Viewer& viewer, const RegionId& id) {
  const Reach& reach = viewer.reach;
  if (viewer.everything || (reach.levels == 0 && id.level + 1 == grid.LevelCount())) return Strength::kWant;
  if (reach.levels != 0 && id.level >= static_cast<int>(reach.levels)) return Strength::kNone;
  const double ring = reach.hysteresis;
  const double distance = id.level == 0 ? reach.distance : std::max({1.0, ring, 1.0 * reach.distance});
  const bool circle = reach.circle && (id.level == 0 || distance >= ring + 2);
  const auto within = [&](const glm::dvec2& centre, double radius) {
    const glm::dvec2 offset = glm::abs(glm::dvec2(id.x, id.z) - centre);
    return circle ? glm::dot(offset, offset) <= radius * radius : std::max(offset.x, offset.y) <= radius;
  };
  const auto region_at = [&](const glm::dvec3& point) {
    return glm::floor((glm::dvec2(point.x, point.z) - grid.origin) /
                      (grid.spacing * std::ldexp(grid.region_size, id.level)));
  };
  const glm::dvec2 here = region_at(viewer.position);
  const glm::dvec2 ahead = glm::clamp(region_at(viewer.position + viewer.velocity * reach.lookahead_seconds),
                                      here - ring, here + ring);
  if (!within(here, distance + ring)) return Strength::kNone;
  return within(here, distance) || within(ahead, distance) ? Strength::kWant : Strength::kRetain;
}

}  // namespace

void ModelWorld::Put(const ItemKey& key, uint64_t bytes, std::vector<ItemKey> dependencies,
                     std::vector<ItemKey> replaces) {
  const auto fresh_hash = [&] { return HashContent(std::to_string(++last_revision)); };
  Description links = all_links.contains(key) ? *all_links[key] : Description{};
  links.dependencies.insert(links.dependencies.end(), dependencies.begin(), dependencies.end());
  all_links[key] = std::make_shared<const Description>(std::move(links));
  DescriptionPtr& item = items[key];
  std::vector<ContentHash> parts =
      item != nullptr ? item->parts : std::vector{fresh_hash(), fresh_hash(), fresh_hash()};
  const ContentHash changed = fresh_hash();
  parts[last_revision % parts.size()] = changed;
  item = std::make_shared<const Description>(
      Description{last_revision, bytes, "", parts, std::move(dependencies), std::move(replaces)});
}

void ModelWorld::FillTerrain() {
  for (int level = 0; level < grid.LevelCount(); ++level) {
    for (int64_t z = grid.Regions(1, level).first; z <= grid.Regions(1, level).last; ++z) {
      for (int64_t x = grid.Regions(0, level).first; x <= grid.Regions(0, level).last; ++x) {
        Put(RegionId{level, static_cast<int32_t>(x), static_cast<int32_t>(z)}.key(), kRegionBytes);
      }
    }
  }
}

Lookup ModelWorld::Describe(const ItemKey& key) const {
  if (items.contains(key) && bad_records.contains(key)) return absl::DataLossError("Its record is damaged.");
  return items.contains(key) ? items.at(key) : nullptr;
}

absl::StatusOr<std::vector<Payload>> ModelWorld::Read(const std::vector<ContentHash>& hashes) const {
  std::vector<Payload> payloads;
  for (const ContentHash& hash : hashes) {
    if (bad_payloads.contains(hash)) return absl::DataLossError("A payload is damaged.");
    payloads.push_back(std::make_shared<const std::string>(AsBytes(hash)));
  }
  return payloads;
}

std::vector<Policy> ModelWorld::Policies() const {
  return {TerrainPolicy(grid), {kThing, [this] { return std::make_unique<ThingInterest>(*this); }}};
}

std::map<ItemKey, Strength> ModelClaims(const ModelWorld& world, const Viewer& viewer) {
  std::map<ItemKey, Strength> claims;
  for (const auto& [key, item] : world.items) {
    if (key.kind == ItemKind::kRegion)
      claims[key] = RegionStrength(world.grid, viewer, RegionId::FromKey(key));
    if (world.positions.contains(key)) claims[key] = ThingStrength(viewer, world.positions.at(key));
  }
  std::erase_if(claims, [](const auto& claim) { return claim.second == Strength::kNone; });
  return claims;
}

std::set<ItemKey> ModelClosure(const std::map<ItemKey, DescriptionPtr>& items, const ItemKey& start) {
  std::set<ItemKey> closure;
  for (std::vector<ItemKey> open = {start}; !open.empty();) {
    const ItemKey key = open.back();
    open.pop_back();
    if (!closure.insert(key).second || !items.contains(key)) continue;
    open.insert(open.end(), items.at(key)->dependencies.begin(), items.at(key)->dependencies.end());
  }
  return closure;
}

}  // namespace vicinity::test
