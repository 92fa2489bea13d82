#include "daemon/stream/viewer_set.h"

#include <algorithm>

namespace vicinity {

void ViewerSet::Set(ViewerId id, Viewer viewer) {
  states_[id].viewer = std::move(viewer);
  changed_.insert(id);
}

void ViewerSet::Remove(ViewerId id) {
  const auto found = states_.find(id);
  if (found == states_.end()) return;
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

void ViewerSet::PoolsChanged() {
  for (const auto& [id, state] : states_) changed_.insert(id);
}

bool ViewerSet::UpdateClaims(const Rooms& capacity, Ledger& ledger) {
  bool ranks_changed = false;
  for (const ViewerId id : std::exchange(changed_, {})) {
    State& state = states_[id];
    bool changed = state.interests.empty();
    state.interests.resize(policies_.size());
    for (size_t i = 0; i < policies_.size(); ++i) {
      std::unique_ptr<Interest>& interest = state.interests[i];
      const auto set = [&](const ItemKey& key, Strength strength) {
        ledger.SetClaim(id, *interest, key, strength);
      };
      if (state.viewer && capacity[policies_[i].kind].slots > 0) {
        if (interest == nullptr) interest = policies_[i].make_interest();
        changed |= interest->Update(*state.viewer, set);
      } else if (interest != nullptr) {
        interest->Release(set);
        interest.reset();
        changed = true;
      }
    }
    ranks_changed |= changed;
    if (changed) bounds_due_.insert(id);
    if (state.viewer) continue;
    if (id != kEverything) departed_.push_back(id);
    states_.erase(id);
  }
  return ranks_changed;
}

void ViewerSet::MarkBoundsDue(const Root& root) {
  for (const Root::Claim& claim : root.claims) bounds_due_.insert(claim.viewer);
}

void ViewerSet::ReportBounds(const Ledger& ledger, const Holdings& holdings, Output& output) {
  for (const ViewerId id : std::exchange(bounds_due_, {})) {
    const auto found = states_.find(id);
    if (id == kEverything || found == states_.end()) continue;
    // Only the viewer's own claims count: it hears of no change to the others.
    const auto complete = [&](const ItemKey& key) {
      const Root* root = ledger.FindRoot(key);
      if (root == nullptr || std::ranges::count(root->claims, id, &Root::Claim::viewer) == 0) return false;
      return root->state == Root::State::kAbsent || (root->admitted && holdings.IsComplete(key));
    };
    Box bounds = Box::Everywhere();
    for (const auto& interest : found->second.interests) {
      if (interest != nullptr) bounds = bounds.Intersect(interest->CompleteBounds(complete));
    }
    if (std::exchange(found->second.reported_bounds, bounds) != bounds) output.Bounds(id, bounds);
  }
  for (const ViewerId id : std::exchange(departed_, {})) output.Bounds(id, {});
}

void ViewerSet::WithdrawBounds(Output& output) {
  for (auto& [id, state] : states_) {
    if (id != kEverything && std::exchange(state.reported_bounds, Box{}) != Box{}) output.Bounds(id, {});
    bounds_due_.insert(id);
  }
}

void ViewerSet::ForEach(absl::FunctionRef<void(const Viewer&)> visit) const {
  for (const auto& [id, state] : states_) {
    if (id != kEverything && state.viewer) visit(*state.viewer);
  }
}

}  // namespace vicinity
