#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "absl/container/btree_set.h"
#include "daemon/stream/ledger.h"

namespace vicinity {

struct ByUrgency {
  bool operator()(const Root* a, const Root* b) const {
    return std::tie(a->queue_rank.tier, a->queue_rank.urgency, a->key) <
           std::tie(b->queue_rank.tier, b->queue_rank.urgency, b->key);
  }
};

// Whether `a` has the better right to a place in a full pool.
inline bool Outranks(const Rank& a, const ItemKey& a_key, const Rank& b, const ItemKey& b_key) {
  return std::tuple(a.tier != Tier::kRequired, a.distance, a_key) <
         std::tuple(b.tier != Tier::kRequired, b.distance, b_key);
}

struct ByDistance {
  bool operator()(const Root* a, const Root* b) const {
    return Outranks(a->queue_rank, a->key, b->queue_rank, b->key);
  }
};

// Roots in the order of their ranks as of Add() or the last Rerank(). A root is in at most one queue.
template <typename Order>
class RootQueue {
 public:
  void Add(Root& root) {
    roots_.erase(&root);
    root.queue_rank = root.CurrentRank();
    roots_.insert(&root);
  }
  // It need not be in the queue.
  void Remove(Root& root) { roots_.erase(&root); }

  void Rerank() {
    for (Root* root : std::exchange(roots_, {})) {
      root->queue_rank = root->CurrentRank();
      roots_.insert(root);
    }
  }

  bool contains(Root& root) const { return roots_.contains(&root); }
  bool empty() const { return roots_.empty(); }
  size_t size() const { return roots_.size(); }
  size_t Ahead(const Root& root) const {
    return std::distance(roots_.begin(), std::find(roots_.begin(), roots_.end(), &root));
  }
  auto begin() { return roots_.begin(); }
  auto end() { return roots_.end(); }
  template <typename Iterator>
  auto erase(Iterator position) {
    return roots_.erase(position);
  }

 private:
  absl::btree_set<Root*, Order> roots_;
};

}  // namespace vicinity
