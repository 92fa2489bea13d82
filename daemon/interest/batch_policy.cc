#include "daemon/interest/batch_policy.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

namespace vicinity {

class BatchPolicy::Selection final : public Interest {
 public:
  explicit Selection(BatchPolicy& shared) : shared_(shared) {}

  bool Update(const Viewer& viewer, SetClaim set) override {
    Reach reach = viewer.reach;
    if (viewer.everything) reach.lod_scale = 0;
    const std::optional<glm::i64vec2> region = RegionOf(viewer.position, reach);
    const double moved = glm::distance(viewer.position, position_);
    const bool anew = reach != reach_ || region != region_ || (moved > 0 && moved >= reach.lod_interval);
    if (const Keys news = std::exchange(news_, {}); !anew && Refine(news, set)) return false;
    if (anew) {
      position_ = viewer.position;
      reach_ = reach;
      region_ = region;
    }
    Keys wanted;
    wanted.reserve(claimed_.size());
    for (const Family& family : shared_.families_) {
      if (reach.lod_scale > 0) Choose(family, wanted);
    }
    Replace(std::move(wanted), set);
    return anew;
  }

  void Release(SetClaim set) override { Replace({}, set); }

  // A group goes by its parent's square, and comes after that.
  Rank RankOf(const ItemKey& key) const override {
    const BatchId id = BatchId::FromKey(key).value_or(BatchId());
    const Family* family = FamilyOf(shared_.families_, id);
    if (family == nullptr) return {};
    const MapRect square = family->Square(id.tier == 0 ? id : family->Parent(id));
    const double distance = square.DistanceTo(OnMap(position_)) / square.size()[0] + 1e-3 * id.tier;
    return {Tier::kDetail, distance + kAfterGround, distance};
  }

  Box CompleteBounds(absl::FunctionRef<bool(const ItemKey&)> /*complete*/) const override {
    return Box::Everywhere();
  }

  void Tell(const ItemKey& key) {
    if (news_.insert(key).second && news_.size() == 1) Wake();
  }

 private:
  using Keys = absl::flat_hash_set<ItemKey>;

  // In Rank::urgency: instances follow the ground that is as many of its widths away.
  static constexpr double kAfterGround = 1;

  int GroundLevel(const Reach& reach) const { return LevelsInUse(*shared_.grid_, reach) - 1; }

  // At the coarsest level in use. Empty if the viewer has ground wherever there is any.
  std::optional<glm::i64vec2> RegionOf(const glm::dvec3& position, const Reach& reach) const {
    const std::optional<Grid>& grid = shared_.grid_;
    if (!grid || reach.levels == 0) return std::nullopt;
    return glm::i64vec2(grid->RegionAt(0, GroundLevel(reach), position.x),
                        grid->RegionAt(1, GroundLevel(reach), position.z));
  }

  bool HasGround(const MapRect& square, bool held) const {
    if (!region_) return true;
    const int level = GroundLevel(*reach_);
    glm::i64vec2 gap;
    for (int axis = 0; axis < 2; ++axis) {
      const auto at = [&](double metres) { return shared_.grid_->RegionAt(axis, level, metres); };
      gap[axis] =
          std::clamp((*region_)[axis], at(square.min[axis]), at(square.max[axis] - 1e-3)) - (*region_)[axis];
    }
    return (held ? RetainedWindow(*reach_, level) : WantedWindow(*reach_, level))
        .Row(gap[1])
        .Contains(gap[0]);
  }

  bool Held(const BatchId& id) const {
    return claimed_.contains(id.key()) || shared_.resumed_.contains(id.key());
  }

  // The viewer may come an interval nearer before it is asked again.
  double Limit(double distance, bool held) const {
    return (distance * reach_->lod_scale + reach_->lod_interval) * (held ? 1 + reach_->lod_hysteresis : 1);
  }

  void Choose(const Family& family, Keys& wanted) const {
    const MapRect range = MapRect::Around(OnMap(position_), Limit(family.distance, true) + family.reach)
                              .Intersect(MapRect::Around({0, 0}, kMaxCoordinate));
    if (range.empty()) return;
    const glm::ivec2 low(glm::floor(range.min / family.tiers[0].side));
    const glm::ivec2 high(glm::floor(range.max / family.tiers[0].side));
    for (BatchId id = {family.id, 0, 0, low[1]}; id.z <= high[1]; ++id.z) {
      for (id.x = low[0]; id.x <= high[0]; ++id.x) {
        const MapRect square = family.Square(id);
        const bool held = Held(id);
        if (square.DistanceTo(OnMap(position_)) - family.reach < Limit(family.distance, held) &&
            HasGround(square, held))
          Descend(family, id, wanted);
      }
    }
  }

  bool Splits(const Family& family, const BatchId& id) const {
    const auto children = family.Children(id);
    if (children.empty()) return false;
    const bool held = Held(children[0]);
    const double limit = Limit(family.tiers[id.tier].split_distance, held);
    const std::optional<Box> bounds = shared_.bounds_of_(id.key());
    // While it is being baked again, or after a new connection, what the client has stays.
    return bounds ? bounds->SquareDistance({position_, position_}) < limit * limit
                  : held && family.Square(id).DistanceTo(OnMap(position_)) - family.reach < limit;
  }

  void Descend(const Family& family, const BatchId& id, Keys& wanted) const {
    wanted.insert(id.key());
    if (!Splits(family, id)) return;
    for (const BatchId& child : family.Children(id)) Descend(family, child, wanted);
  }

  // Follows new bounds without a look at the rest of the view. False if a batch has ceased to split.
  bool Refine(const Keys& news, SetClaim set) {
    Keys wanted;
    for (const ItemKey& key : news) {
      const BatchId id = BatchId::FromKey(key).value_or(BatchId());
      const Family* family = FamilyOf(shared_.families_, id);
      if (family == nullptr || !claimed_.contains(key)) continue;
      const bool was_split = claimed_.contains(family->Children(id)[0].key());
      if (!was_split) Descend(*family, id, wanted);
      if (was_split && !Splits(*family, id)) return false;
    }
    for (const ItemKey& key : wanted) {
      if (claimed_.insert(key).second) Claim(key, set);
    }
    return true;
  }

  void Claim(const ItemKey& key, SetClaim set) {
    set(key, Strength::kWant);
    shared_.claimants_[key].push_back(this);
  }

  void Replace(Keys wanted, SetClaim set) {
    for (const ItemKey& key : claimed_) {
      if (wanted.contains(key)) continue;
      set(key, Strength::kNone);
      auto& claimants = shared_.claimants_[key];
      claimants.erase(std::ranges::find(claimants, this));
      if (claimants.empty()) shared_.claimants_.erase(key);
    }
    for (const ItemKey& key : wanted) {
      if (!claimed_.contains(key)) Claim(key, set);
    }
    claimed_ = std::move(wanted);
  }

  BatchPolicy& shared_;
  Keys claimed_;
  Keys news_;  // Those whose bounds have changed.
  // As of when LODs were last chosen.
  glm::dvec3 position_{0};
  std::optional<Reach> reach_;
  std::optional<glm::i64vec2> region_;
};

Policy BatchPolicy::policy() {
  return {ItemKind::kBatch, [this] { return std::make_unique<Selection>(*this); }};
}

void BatchPolicy::BoundsChanged(const ItemKey& key) {
  const BatchId id = BatchId::FromKey(key).value_or(BatchId());
  const Family* family = FamilyOf(families_, id);
  const auto found = claimants_.find(key);
  if (family == nullptr || id.tier + 1 == family->tiers.size() || found == claimants_.end()) return;
  for (Selection* selection : found->second) selection->Tell(key);
}

std::vector<ItemKey> BatchPolicy::ClaimedOver(std::span<const MapRect> places) const {
  std::vector<ItemKey> keys;
  if (places.empty()) return keys;
  for (const auto& [key, claimants] : claimants_) {
    const BatchId id = BatchId::FromKey(key).value_or(BatchId());
    const Family* family = FamilyOf(families_, id);
    if (family != nullptr && std::ranges::any_of(places, [square = family->Square(id)](const MapRect& place) {
          return square.Overlaps(place);
        }))
      keys.push_back(key);
  }
  return keys;
}

}  // namespace vicinity
