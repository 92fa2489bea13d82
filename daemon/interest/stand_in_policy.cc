#include "daemon/interest/stand_in_policy.h"

#include <glm/geometric.hpp>

#include "daemon/interest/area_trigger.h"

namespace vicinity {
namespace {

// The metres in one unit of Rank::distance, and how far the viewer moves before ranks are refreshed.
constexpr double kRankMetres = 64;
constexpr double kRefreshMetres = 16;

class StandInInterest final : public GateInterest {
 public:
  using GateInterest::GateInterest;

  bool Update(const Viewer& viewer, SetClaim set) override {
    position_ = viewer.position;
    Decide(&viewer, set);
    if (claimed_.empty() || glm::distance(position_, refreshed_at_) < kRefreshMetres) return false;
    refreshed_at_ = position_;
    return true;
  }

  void Release(SetClaim set) override { Decide(nullptr, set); }

  Rank RankOf(const ItemKey& key) const override {
    const PlacedArea* area = gate().view()->Find(AreaOfStandIn(key));
    const double distance =
        area == nullptr ? kInfinity : glm::distance(area->pose.position, position_) / kRankMetres;
    return {Tier::kDetail, distance, distance};
  }

  Box CompleteBounds(absl::FunctionRef<bool(const ItemKey&)> /*complete*/) const override {
    return Box::Everywhere();
  }

 private:
  void Decide(const Viewer* viewer, SetClaim set) {
    const auto decide = [&](const ItemKey& key, bool inside) {
      const bool wanted = inside && !gate().SwitchedOff(*gate().view()->Find(key)->mark);
      if (wanted ? claimed_.insert(key).second : claimed_.erase(key) > 0)
        set(StandInKey(key), wanted ? Strength::kWant : Strength::kNone);
    };
    trigger_.Update(gate(), viewer, decide);
    if (!TakeNews()) return;
    for (const ItemKey& key : trigger_.inside()) decide(key, true);
  }

  AreaTrigger trigger_{Reaching::kStandIn};
  absl::flat_hash_set<ItemKey> claimed_;
  glm::dvec3 position_{0};
  glm::dvec3 refreshed_at_{0};
};

}  // namespace

Policy StandInPolicy(AreaGate& gate) {
  return {ItemKind::kBatch, [&gate] { return std::make_unique<StandInInterest>(gate); }};
}

}  // namespace vicinity
