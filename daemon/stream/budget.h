#pragma once

#include <optional>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_set.h"
#include "daemon/stream/holdings.h"
#include "daemon/stream/ledger.h"
#include "daemon/stream/root_queue.h"
#include "proto/prefetch.h"

namespace vicinity {

// How much nearer, in Rank::distance, an item must be than a resident one to take its place. A required item
// needs no margin against one that is not.
inline constexpr double kDisplaceMargin = 0.25;

// Decides which roots have a place in one client's pools. A root is admitted with its whole closure or not at
// all, and what several roots share is counted once. Loop thread only.
//
// An update without room unloads the item and all that depends on it. Where links last, that may be much of
// what the game sees, so such a pool keeps back twice its largest item, and at most a quarter of its bytes.
class Budget {
 public:
  struct Plan {
    std::vector<Root*> admitted;
    std::vector<Root*> displaced;
    // Waiting roots that even empty pools could not hold, each with the reason.
    std::vector<std::pair<Root*, absl::Status>> too_large;
  };

  Budget(const Rooms& capacity, const Holdings& holdings) : capacity_(capacity), holdings_(holdings) {}

  // Gives a root its place back after a Relink(). If it has grown, the next MakePlan() finds the room.
  void Admit(Root& root);
  // Queues a resolved root for a place.
  void Request(Root& root);
  // Takes back its place or its request. Must come before the root's closure changes.
  void Withdraw(Root& root);
  void Prefetch(Root& root) const { PrefetchKey(admitted_, &root); }
  void Rerank();
  void CapacityChanged() { reconsider_all_ = true; }

  // Sheds what no longer fits, then places the waiting roots, best first. Those that found no place before
  // are tried again only if room, ranks or capacity have changed since.
  Plan MakePlan();

  // Items that lost their last admitted root since the last call. They may have gained one again.
  std::vector<ItemKey> TakeReleased() { return std::exchange(released_, {}); }
  const absl::flat_hash_set<Root*>& admitted() const { return admitted_; }
  size_t unplaced() const { return waiting_.size(); }
  // What the pools would hold or keep back with `root`, if given, admitted too.
  Rooms UsedWith(const Root* root) const;

 private:
  struct Incumbent {
    Rank rank;
    Root* root;
  };

  bool Fits(const Rooms& used) const;
  // Whether withdrawing `root` may help a pool that `used` overflows.
  bool Relieves(const Root& root, const Rooms& used) const;
  absl::Status CheckFitsAlone(const Root& root) const;
  // The admitted roots, worst last. Made once for each plan.
  std::vector<Incumbent>& Incumbents();
  // Withdraws incumbents, worst first, until `challenger` fits; or with none, until the pools do not
  // overflow.
  bool MakeRoom(const Root* challenger, Plan& plan);

  const Rooms& capacity_;
  const Holdings& holdings_;
  Rooms used_;
  std::array<absl::btree_multiset<uint64_t>, kKindCount> spared_;  // The sizes of Entry::charged_spare.
  absl::flat_hash_set<Root*> admitted_;
  RootQueue<ByDistance> waiting_;
  std::vector<Root*> newly_waiting_;
  bool reconsider_all_ = false;
  std::optional<std::vector<Incumbent>> incumbents_;
  std::vector<ItemKey> released_;
};

}  // namespace vicinity
