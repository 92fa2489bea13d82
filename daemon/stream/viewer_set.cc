#include "daemon/stream/viewer_set.h"

#include <algorithm>

namespace vicinity {

ViewerSet::ViewerSet(std::vector<Policy> policies) : policies_(std::move(policies)) {
  if (std::ranges::any_of(policies_, &Policy::of_client)) Set(kClientViewer, {});
}

void ViewerSet::Set(ViewerId id, Viewer viewer) {
  std::optional<Viewer>& known = states_[id].viewer;
  if (known) viewer.rules = std::move(known->rules);
  known = std::move(viewer);
  changed_.insert(id);
}

void ViewerSet::SetRules(ViewerId id, std::vector<ObjectRule> rules) {
  const auto found = states_.find(id);
  if (found == states_.end()) return;
  std::optional<Viewer>& viewer = found->second.viewer;
  if (!viewer) return;
  throttled_ |= std::ranges::any_of(rules, [](const ObjectRule& rule) { return rule.far_move_seconds > 0; });
  viewer->rules = std::make_shared<const std::vector<ObjectRule>>(std::move(rules));
  ForceBounds(id, found->second);
}

void ViewerSet::SetClaim(ViewerId id, const ItemKey& key, bool claimed) {
  if (id == kClientViewer && !states_.contains(id)) Set(id, {});
  const auto found = states_.find(id);
  if (found == states_.end() || !found->second.viewer) return;
  State& state = found->second;
  if (state.claims == nullptr) state.claims = std::make_unique<ClaimInterest>();
  claims_ -= state.claims->size();
  state.claims->Set(key, claimed);
  claims_ += state.claims->size();
  ForceBounds(id, state);
}

void ViewerSet::ForceBounds(ViewerId id, State& state) {
  state.reported_bounds.reset();
  changed_.insert(id);
  bounds_due_.insert(id);
}

void ViewerSet::Remove(ViewerId id) {
  const auto found = states_.find(id);
  if (found == states_.end()) return;
  if (const auto& claims = found->second.claims) {
    claims_ -= claims->size();
    claims->Clear();
  }
  if (found->second.interests.empty()) {
    // It never got as far as a claim, so a client that adds and removes viewers without reading leaves
    // nothing here.
    states_.erase(found);
    changed_.erase(id);
    return;
  }
  found->second.viewer.reset();
  changed_.insert(id);
}

void ViewerSet::UpdateAll() {
  for (const auto& [id, state] : states_) changed_.insert(id);
}

bool ViewerSet::UpdateClaims(const Rooms& capacity, Ledger& ledger) {
  bool ranks_changed = false;
  for (const ViewerId id : std::exchange(changed_, {})) {
    if (ledger.overflowed()) break;
    State& state = states_[id];
    if (Update(id, state, capacity, ledger)) {
      ranks_changed = true;
      bounds_due_.insert(id);
    }
    if (state.viewer) continue;
    if (!IsStandIn(id)) departed_.push_back(id);
    states_.erase(id);
  }
  return ranks_changed;
}

bool ViewerSet::Update(ViewerId id, State& state, const Rooms& capacity, Ledger& ledger) {
  bool changed = state.interests.empty();
  // Updates the interest if it `runs`, and else ends it.
  const auto update = [&](auto& interest, bool runs) {
    if (interest == nullptr) return;
    const auto set = [&](const ItemKey& key, Strength strength) {
      ledger.SetClaim(id, *interest, key, strength);
    };
    if (runs && state.viewer) {
      changed |= interest->Update(*state.viewer, set);
      return;
    }
    interest->Release(set);
    interest.reset();
    changed = true;
  };
  state.interests.resize(policies_.size());
  for (size_t i = 0; i < policies_.size(); ++i) {
    std::unique_ptr<Interest>& interest = state.interests[i];
    const bool runs = state.viewer && (id == kClientViewer) == policies_[i].of_client &&
                      capacity[policies_[i].kind].slots > 0;
    if (runs && interest == nullptr) {
      interest = policies_[i].make_interest();
      interest->SetWake([this, id] {
        changed_.insert(id);
        wake_();
      });
    }
    update(interest, runs);
  }
  update(state.claims, true);
  return changed;
}

void ViewerSet::MarkBoundsDue(const Root& root) {
  for (const Root::Claim& claim : root.claims) {
    claim.interest->Recheck(root.key);
    bounds_due_.insert(claim.viewer);
  }
}

void ViewerSet::MarkAllBoundsDue() {
  for (const auto& [id, state] : states_) bounds_due_.insert(id);
}

Box ViewerSet::BoundsOf(ViewerId id, const State& state, const Ledger& ledger, const Holdings& holdings) {
  // Only the viewer's own claims count: it hears of no change to the others.
  const auto complete = [&](const ItemKey& key) {
    const Root* root = ledger.FindRoot(key);
    if (root == nullptr || !root->ClaimedBy(id)) return false;
    // One that lacks a dependency has been reported, and no wait would bring it.
    if (root->state == Root::State::kFailed) return absl::IsNotFound(root->error);
    return root->state == Root::State::kAbsent || (root->admitted && holdings.IsComplete(key));
  };
  Box bounds = state.claims != nullptr ? state.claims->CompleteBounds(complete) : Box::Everywhere();
  for (const auto& interest : state.interests) {
    if (interest != nullptr) bounds = bounds.Intersect(interest->CompleteBounds(complete));
  }
  return bounds;
}

void ViewerSet::ReportBounds(const Ledger& ledger, const Holdings& holdings, Output& output) {
  // First, as one may have come back since.
  for (const ViewerId id : std::exchange(departed_, {})) output.Bounds(id, {});
  if (bounds_due_.contains(kClientViewer)) {
    State& client = states_.at(kClientViewer);
    client_bounds_ = BoundsOf(kClientViewer, client, ledger, holdings);
    if (std::exchange(client.reported_bounds, client_bounds_) != client_bounds_) {
      for (auto& [id, state] : states_) {
        if (id != kClientViewer) state.reported_bounds.reset();
      }
      MarkAllBoundsDue();
    }
  }
  for (const ViewerId id : std::exchange(bounds_due_, {})) {
    const auto found = states_.find(id);
    if (IsStandIn(id) || found == states_.end()) continue;
    const Box bounds = BoundsOf(id, found->second, ledger, holdings).Intersect(client_bounds_);
    if (std::exchange(found->second.reported_bounds, bounds) != bounds) output.Bounds(id, bounds);
  }
}

void ViewerSet::WithdrawBounds(Output& output) {
  for (auto& [id, state] : states_) {
    if (!IsStandIn(id) && std::exchange(state.reported_bounds, Box{}) != Box{}) output.Bounds(id, {});
  }
  MarkAllBoundsDue();
}

bool ViewerSet::Pending() const {
  return std::ranges::any_of(states_, [](const auto& entry) {
    return std::ranges::any_of(entry.second.interests, [](const auto& interest) {
      return interest != nullptr && interest->Pending();
    });
  });
}

void ViewerSet::ForEach(absl::FunctionRef<void(const Viewer&)> visit) const {
  for (const auto& [id, state] : states_) {
    if (!IsStandIn(id) && state.viewer) visit(*state.viewer);
  }
}

void ViewerSet::ForEachWithBounds(absl::FunctionRef<void(ViewerId, const Viewer&, const Box&)> visit) const {
  for (const auto& [id, state] : states_) {
    if (!IsStandIn(id) && state.viewer) visit(id, *state.viewer, state.reported_bounds.value_or(Box()));
  }
}

}  // namespace vicinity
