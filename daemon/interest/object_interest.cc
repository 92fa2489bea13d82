#include "daemon/interest/object_interest.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <numbers>

#include "daemon/interest/rule_watch.h"

namespace vicinity {
namespace {

// The metres in one unit of Rank::distance and of Rank::urgency.
constexpr double kDistanceMetres = 16;
constexpr double kUrgencyMetres = 64;
// Ranks and bounds are refreshed once the viewer has moved a quarter of its slack, within these metres.
constexpr double kLeastStep = 0.25;
constexpr double kMostStep = 4;
// A client that does not read is not updated. Past this many doubts, and one for each member, it is cheaper
// to look at everything again than to keep them.
constexpr size_t kMaxDoubts = 4096;

class ObjectInterest final : public Interest, private RuleWatch::Owner {
 public:
  explicit ObjectInterest(const ObjectScope& scope) : scope_(scope) {}

  bool Update(const Viewer& viewer, SetClaim set) override {
    woken_ = true;
    bool changed = std::exchange(paged_, false);
    // The old watches keep their chunks until the new ones have them.
    std::vector<std::unique_ptr<RuleWatch>> old_watches;
    if (rules_ != viewer.rules || everything_ != viewer.everything) {
      changed = true;
      old_watches = Rewatch(viewer);
    }
    position_ = viewer.position;
    for (const auto& watch : watches_) watch->Place(position_, viewer.zoom, crossed_);
    changed |= Decide(set);
    crossed_.clear();

    if (viewer.reach != reach_ || viewer.zoom != zoom_ || !required_radius_) {
      reach_ = viewer.reach;
      zoom_ = viewer.zoom;
      required_radius_ = scope_.grid ? RequiredRadius(*scope_.grid, reach_) : reach_.required_radius;
      changed = true;
    }
    changed |= space_.has_objects() && !watches_.empty() &&
               (glm::distance(position_, refreshed_at_) > kMostStep ||
                glm::distance(position_, bounds_at_) > std::max(slack_ / 4, kLeastStep));
    if (changed) refreshed_at_ = position_;
    woken_ = false;
    return changed;
  }

  void Release(SetClaim set) override {
    for (const ItemKey& key : std::exchange(members_, {})) set(key, Strength::kNone);
    watches_.clear();
  }

  Rank RankOf(const ItemKey& key) const override {
    const ObjectNode* node = space_.Find(key);
    const double gap = node == nullptr ? kMaxCoordinate : Gap(node->bounds);
    const bool required = !everything_ && gap <= required_radius_.value_or(0) + kMostStep;
    return {required ? Tier::kRequired : Tier::kDetail, gap / kUrgencyMetres, gap / kDistanceMetres};
  }

  double MoveInterval(const ItemKey& key) const override {
    const ObjectNode* node = throttles_ ? space_.Find(key) : nullptr;
    if (node == nullptr) return 0;
    double least = kInfinity;
    for (const auto& watch : watches_) {
      if (!watch->Chooses(*node, true)) continue;
      const ObjectRule& rule = watch->rule();
      least = std::min(least, Gap(node->bounds, rule.flat) > rule.far_radius ? rule.far_move_seconds : 0);
    }
    return least == kInfinity ? 0 : least;
  }

  void Recheck(const ItemKey& key) const override { unconfirmed_.insert(key); }

  bool Pending() const override {
    bool pending = !watches_.empty() && space_.reloading();
    for (const auto& watch : watches_)
      space_.tiles().ForEachUnread(*watch, [&](const Tile&, bool failed) { pending |= !failed; });
    return pending;
  }

  // The viewer may stray by the slack along each axis before an object that it lacks, or has not claimed,
  // can be within the required radius. A rule requires no more than half its own reach.
  Box CompleteBounds(absl::FunctionRef<bool(const ItemKey&)> complete) const override {
    const double required = required_radius_.value_or(0);
    double room = kInfinity;
    absl::erase_if(unconfirmed_, [&](const ItemKey& key) {
      if (!members_.contains(key) || complete(key)) return true;
      if (const ObjectNode* node = space_.Find(key)) room = std::min(room, Gap(node->bounds) - required);
      return false;
    });
    for (const auto& watch : watches_) {
      space_.tiles().ForEachUnread(*watch, [&](const Tile& tile, bool /*failed*/) {
        room = std::min(room, Gap(tile.Bounds()) - required);
      });
      const double reach = watch->inner().Room(position_);
      room = std::min(room, std::max(reach - std::min(required, reach / 2), kMostStep));
    }
    bounds_at_ = position_;
    slack_ = std::max(room, 0.0) / std::numbers::sqrt3;
    if (room <= 0) return {};
    // A world without objects must not make a fast viewer wait for a round trip.
    if (!space_.has_objects() && !space_.reloading()) return Box::Everywhere();
    // It promises a little less than it could, so that the promise holds for some steps and need not be sent
    // again.
    const double most = required + slack_;
    const double margin = std::min(slack_ / 8, kMostStep);
    const auto cube = [&](double half) { return Box{position_ - half, position_ + half}; };
    if (promised_.Intersect(cube(most)) != promised_ || !promised_.Contains(position_, most - 2 * margin))
      promised_ = cube(most - margin);
    return promised_;
  }

 private:
  void Doubt(const ItemKey& key) override {
    if (doubts_.size() > members_.size() + kMaxDoubts) {
      rescan_ = true;
      doubts_.clear();
    }
    if (!rescan_) doubts_.push_back(key);
    WakeOnce();
  }

  void Paged(const absl::Status& status) override {
    if (!status.ok()) scope_.fail(status);
    paged_ = true;
    WakeOnce();
  }

  void WakeOnce() {
    if (!std::exchange(woken_, true)) Wake();
  }

  std::vector<std::unique_ptr<RuleWatch>> Rewatch(const Viewer& viewer) {
    rules_ = viewer.rules;
    everything_ = viewer.everything;
    rescan_ = true;
    std::vector<std::unique_ptr<RuleWatch>> old = std::exchange(watches_, {});
    const auto watch = [&](const ObjectRule& rule) {
      watches_.push_back(std::make_unique<RuleWatch>(rule, space_, static_cast<Owner&>(*this)));
    };
    if (everything_) watch({.policy = ObjectPolicy::kAll});
    if (rules_ != nullptr) std::ranges::for_each(*rules_, watch);
    flat_ = std::ranges::any_of(watches_, [](const auto& each) { return each->rule().flat; });
    throttles_ =
        std::ranges::any_of(watches_, [](const auto& each) { return each->rule().far_move_seconds > 0; });
    return old;
  }

  // Returns whether it dropped a member that may have held the bounds back.
  bool Decide(SetClaim set) {
    bool changed = false;
    const auto decide = [&](const ItemKey& key, const ObjectNode* node) {
      const auto member = members_.find(key);
      const bool was = member != members_.end();
      const bool before = was || (!scope_.resumed.empty() && scope_.resumed.contains(key));
      const bool chosen = node != nullptr && std::ranges::any_of(watches_, [&](const auto& watch) {
                            return watch->Chooses(*node, before);
                          });
      if (chosen == was) return;
      if (chosen) {
        members_.insert(key);
        unconfirmed_.insert(key);
      } else {
        members_.erase(member);
        changed |= unconfirmed_.erase(key) > 0;
      }
      set(key, chosen ? Strength::kWant : Strength::kNone);
    };
    if (std::exchange(rescan_, false)) {
      doubts_.assign(members_.begin(), members_.end());
      crossed_.clear();
      for (const auto& watch : watches_)
        watch->ForEachNear([&](const ObjectNode& node) { crossed_.push_back(&node); });
    }
    for (const ObjectNode* node : crossed_) Prefetch(node);
    for (const ObjectNode* node : crossed_) {
      PrefetchKey(members_, node->key);
      Prefetch(node->body.get());
    }
    for (const ObjectNode* node : crossed_) decide(node->key, node);
    for (const ItemKey& key : doubts_) decide(key, space_.Find(key));
    doubts_.clear();
    return changed;
  }

  double Gap(const Box& bounds) const { return Gap(bounds, flat_); }
  double Gap(Box bounds, bool flat) const {
    if (flat) bounds.min.y = bounds.max.y = position_.y;
    return std::sqrt(bounds.SquareDistance({position_, position_}));
  }

  const ObjectScope& scope_;
  ObjectSpace& space_ = scope_.space;
  std::shared_ptr<const std::vector<ObjectRule>> rules_;
  std::vector<std::unique_ptr<RuleWatch>> watches_;
  bool everything_ = false;
  bool flat_ = false;
  bool throttles_ = false;

  glm::dvec3 position_{0};
  glm::dvec3 refreshed_at_{0};
  Reach reach_;
  double zoom_ = 1;
  std::optional<double> required_radius_;

  absl::flat_hash_set<ItemKey> members_;
  std::vector<ItemKey> doubts_;
  std::vector<const ObjectNode*> crossed_;
  bool rescan_ = false;

  bool paged_ = false;
  bool woken_ = false;

  // Members that may not be complete, and the slack that CompleteBounds() last found, and where.
  mutable absl::flat_hash_set<ItemKey> unconfirmed_;
  mutable double slack_ = 0;
  mutable glm::dvec3 bounds_at_{0};
  mutable Box promised_;
};

}  // namespace

Policy ObjectRulesPolicy(const ObjectScope& scope) {
  return {ItemKind::kObject, [&scope] { return std::make_unique<ObjectInterest>(scope); }};
}

}  // namespace vicinity
