#include "daemon/interest/area_policy.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <numbers>

#include "daemon/interest/area_trigger.h"
#include "daemon/interest/claim_interest.h"

namespace vicinity {
namespace {

// A longer step is a jump.
constexpr double kJumpMetres = 16;
// The metres in one unit of Rank::distance and of Rank::urgency, as for objects.
constexpr double kDistanceMetres = 16;
constexpr double kUrgencyMetres = 64;

class AreaInterest final : public GateInterest {
 public:
  using GateInterest::GateInterest;

  bool Update(const Viewer& viewer, SetClaim set) override {
    const bool jumped = !position_ || glm::distance(viewer.position, *position_) > kJumpMetres;
    position_ = viewer.position;
    everything_ = viewer.everything;
    const double required = gate().RequiredRadiusOf(viewer.reach);
    bool changed = std::exchange(required_, required) != required;
    changed |= std::exchange(opens_, viewer.reach.opens_areas) != viewer.reach.opens_areas;
    if (Decide(opens_ ? &viewer : nullptr, set)) changed = true;
    if (gate().view()->catalog()->marks().empty()) return changed;
    if (jumped) jumped_into_ = trigger_.inside();
    changed |= jumped || glm::distance(*position_, refreshed_at_) > std::max(slack_ / 4, 0.25);
    if (changed) refreshed_at_ = *position_;
    return changed;
  }

  void Release(SetClaim set) override { Decide(nullptr, set); }

  Rank RankOf(const ItemKey& key) const override {
    const PlacedArea* area = gate().view()->Find(key);
    if (area == nullptr) return {};
    const double gap = ContentGap(*area);
    return {!everything_ && Leeway(*area) <= 0 ? Tier::kRequired : Tier::kDetail, gap / kUrgencyMetres,
            gap / kDistanceMetres};
  }

  Box CompleteBounds(absl::FunctionRef<bool(const ItemKey&)> complete) const override {
    slack_ = kInfinity;
    if (!opens_ || gate().view()->catalog()->marks().empty()) return Box::Everywhere();
    double room = trigger_.sight();
    for (const PlacedArea* area : trigger_.near()) {
      const AreaMark& mark = *area->mark;
      if (!complete(mark.key) && mark.error.empty() && gate().ModeOf(mark.key) == AreaMode::kAutomatic &&
          !gate().Barred(mark))
        room = std::min(room, Leeway(*area));
    }
    slack_ = std::max(room, 0.0) / std::numbers::sqrt3;
    return room <= 0 ? Box{} : Box{*position_ - (required_ + slack_), *position_ + (required_ + slack_)};
  }

 private:
  // Returns whether anything that it goes by has changed.
  bool Decide(const Viewer* viewer, SetClaim set) {
    const bool flipped = trigger_.Update(gate(), viewer, [&](const ItemKey& key, bool inside) {
      gate().Trigger(key, inside);
      if (inside) return;
      jumped_into_.erase(key);
      if (claimed_.erase(key) > 0) set(key, Strength::kNone);
    });
    if (!TakeNews() && !flipped) return false;
    bool leans = false;
    for (const ItemKey& key : trigger_.inside()) {
      const AreaMark& mark = *gate().view()->Find(key)->mark;
      leans |= mark.parent && !trigger_.inside().contains(*mark.parent);
      const bool due = gate().Due(mark);
      if (due ? claimed_.insert(key).second : claimed_.erase(key) > 0)
        set(key, due ? Strength::kWant : Strength::kNone);
    }
    Lean(leans);
    return true;
  }

  double ContentGap(const PlacedArea& area) const {
    const glm::dvec3 local = area.ToLocal(*position_);
    return std::sqrt(area.mark->content.SquareDistance({local, local}));
  }

  // How far the viewer can go before the area may be required.
  double Leeway(const PlacedArea& area) const {
    const Extent& open = area.mark->open;
    const glm::dvec3 local = area.ToLocal(*position_);
    const double walking = Extent{open.box, open.half / 2.0}.Gap(local);
    double leeway =
        jumped_into_.contains(area.mark->key) ? 0 : std::min(walking, std::max(open.Gap(local), kJumpMetres));
    const AreaView& view = *gate().view();
    // An edit may have put an object anywhere.
    if (!area.mark->edited && !view.edits().contains(area.mark->key))
      leeway = std::max(leeway, ContentGap(area) - required_);
    for (const PlacedArea* above = view.ParentOf(*area.mark); above != nullptr;
         above = view.ParentOf(*above->mark)) {
      if (!gate().Called(above->mark->key))
        leeway = std::max(leeway, above->mark->open.Gap(above->ToLocal(*position_)));
    }
    return leeway;
  }

  AreaTrigger trigger_{Reaching::kExtents};
  absl::flat_hash_set<ItemKey> claimed_;
  absl::flat_hash_set<ItemKey> jumped_into_;
  std::optional<glm::dvec3> position_;
  glm::dvec3 refreshed_at_{0};
  double required_ = 0;
  bool opens_ = true;
  bool everything_ = false;
  mutable double slack_ = 0;  // As CompleteBounds() last found it.
};

class OpenedAreaInterest final : public GateInterest {
 public:
  using GateInterest::GateInterest;

  bool Update(const Viewer& viewer, SetClaim set) override {
    if (!TakeNews()) return false;
    claims_.Clear();
    bool leans = false;
    for (const ItemKey& key : gate().opened()) {
      const PlacedArea* area = gate().view()->Find(key);
      if (area == nullptr) continue;
      leans |= area->mark->parent.has_value();
      claims_.Set(key, gate().Due(*area->mark));
    }
    Lean(leans);
    return claims_.Update(viewer, set);
  }

  void Release(SetClaim set) override { claims_.Release(set); }
  Rank RankOf(const ItemKey& key) const override { return claims_.RankOf(key); }
  Box CompleteBounds(absl::FunctionRef<bool(const ItemKey&)> complete) const override {
    return claims_.CompleteBounds(complete);
  }
  void Recheck(const ItemKey& key) const override { claims_.Recheck(key); }

 private:
  ClaimInterest claims_;
};

}  // namespace

Policy AreaPolicy(AreaGate& gate) {
  return {ItemKind::kArea, [&gate] { return std::make_unique<AreaInterest>(gate); }};
}

Policy OpenedAreaPolicy(AreaGate& gate) {
  return {ItemKind::kArea, [&gate] { return std::make_unique<OpenedAreaInterest>(gate); },
          /*of_client=*/true};
}

}  // namespace vicinity
