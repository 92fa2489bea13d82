#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "daemon/interest/claim_interest.h"
#include "daemon/interest/interest.h"
#include "daemon/stream/ledger.h"

namespace vicinity {

// One client's viewers: turns their changes into claims, and reports the bounds in which each is ready.
// Loop thread only.
class ViewerSet {
 public:
  explicit ViewerSet(std::vector<Policy> policies);

  // These take effect at the next UpdateClaims(), and the last call for a viewer wins.
  void Set(ViewerId id, Viewer viewer);
  void Remove(ViewerId id);
  // Ignored for a viewer that does not exist, but kClientViewer always does.
  void SetRules(ViewerId id, std::vector<ObjectRule> rules);
  void SetClaim(ViewerId id, const ItemKey& key, bool claimed);
  void UpdateAll();
  // Has every viewer's bounds sent again, even if they have not changed. It needs a policy of the client.
  void RenewBounds() { ForceBounds(kClientViewer, states_.at(kClientViewer)); }
  // `wake` says that an interest has asked for UpdateClaims().
  void SetWake(std::function<void()> wake) { wake_ = std::move(wake); }

  // Returns whether ranks may have changed.
  bool UpdateClaims(const Rooms& capacity, Ledger& ledger);

  // The root has become, or may have ceased to be, complete.
  void MarkBoundsDue(const Root& root);
  void MarkAllBoundsDue();
  void ReportBounds(const Ledger& ledger, const Holdings& holdings, Output& output);
  // Reports that no viewer is ready, ahead of unloads that the ledger does not know of.
  void WithdrawBounds(Output& output);

  // In id order, without those that stand in.
  void ForEach(absl::FunctionRef<void(const Viewer&)> visit) const;
  // The same, with the bounds that were last reported.
  void ForEachWithBounds(absl::FunctionRef<void(ViewerId, const Viewer&, const Box&)> visit) const;
  // Includes removed viewers whose claims still stand.
  size_t size() const { return states_.size(); }
  // The game's, by name.
  size_t claims() const { return claims_; }
  // Whether any interest waits for the world.
  bool Pending() const;
  // Whether any rule has let moves wait.
  bool throttled() const { return throttled_; }

 private:
  struct State {
    std::optional<Viewer> viewer;  // Empty once removed.
    std::vector<std::unique_ptr<Interest>> interests;
    std::unique_ptr<ClaimInterest> claims;  // Null until it has one.
    // Empty until the first report, which is always sent: the client may have bounds from an earlier
    // connection.
    std::optional<Box> reported_bounds;
  };

  // Returns whether ranks or bounds may have changed.
  bool Update(ViewerId id, State& state, const Rooms& capacity, Ledger& ledger);
  void ForceBounds(ViewerId id, State& state);
  static Box BoundsOf(ViewerId id, const State& state, const Ledger& ledger, const Holdings& holdings);

  const std::vector<Policy> policies_;
  absl::btree_map<ViewerId, State> states_;
  absl::btree_set<ViewerId> changed_;
  absl::btree_set<ViewerId> bounds_due_;
  std::vector<ViewerId> departed_;
  std::function<void()> wake_ = [] {};
  size_t claims_ = 0;
  bool throttled_ = false;
  Box client_bounds_ = Box::Everywhere();  // Those of kClientViewer, which count for all.
};

}  // namespace vicinity
