#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "daemon/interest/interest.h"
#include "daemon/stream/ledger.h"

namespace vicinity {

// One client's viewers: turns their changes into claims, and reports the bounds in which each is ready.
// Loop thread only.
class ViewerSet {
 public:
  // The viewer that stands in when streaming is off. It has no bounds.
  static constexpr ViewerId kEverything = 0;

  explicit ViewerSet(std::vector<Policy> policies) : policies_(std::move(policies)) {}

  // These take effect at the next UpdateClaims(), and the last call for a viewer wins.
  void Set(ViewerId id, Viewer viewer);
  void Remove(ViewerId id);
  void PoolsChanged();

  // Returns whether ranks may have changed.
  bool UpdateClaims(const Rooms& capacity, Ledger& ledger);

  // The root has become, or may have ceased to be, complete.
  void MarkBoundsDue(const Root& root);
  void ReportBounds(const Ledger& ledger, const Holdings& holdings, Output& output);
  // Reports that no viewer is ready, ahead of unloads that the ledger does not know of.
  void WithdrawBounds(Output& output);

  // In id order, without the one that stands in.
  void ForEach(absl::FunctionRef<void(const Viewer&)> visit) const;
  // Includes removed viewers whose claims still stand.
  size_t size() const { return states_.size(); }

 private:
  struct State {
    std::optional<Viewer> viewer;  // Empty once removed.
    std::vector<std::unique_ptr<Interest>> interests;
    // Empty until the first report, which is always sent: the client may have bounds from an earlier
    // connection.
    std::optional<Box> reported_bounds;
  };

  const std::vector<Policy> policies_;
  absl::btree_map<ViewerId, State> states_;
  absl::btree_set<ViewerId> changed_;
  absl::btree_set<ViewerId> bounds_due_;
  std::vector<ViewerId> departed_;
};

}  // namespace vicinity
