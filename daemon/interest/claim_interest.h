#pragma once

#include "absl/container/flat_hash_set.h"
#include "daemon/interest/interest.h"

namespace vicinity {

// The items that the game has claimed by name. They are required wherever they are.
class ClaimInterest final : public Interest {
 public:
  // Both take effect at the next Update().
  void Set(const ItemKey& key, bool claimed);
  void Clear();
  size_t size() const { return claimed_.size(); }

  bool Update(const Viewer& viewer, SetClaim set) override;
  void Release(SetClaim set) override;
  Rank RankOf(const ItemKey& /*key*/) const override { return {Tier::kRequired, 0, 0}; }
  Box CompleteBounds(absl::FunctionRef<bool(const ItemKey&)> complete) const override;
  void Recheck(const ItemKey& key) const override { unconfirmed_.insert(key); }

 private:
  void Flip(const ItemKey& key);

  absl::flat_hash_set<ItemKey> claimed_;
  absl::flat_hash_set<ItemKey> unreported_;
  mutable absl::flat_hash_set<ItemKey> unconfirmed_;
};

}  // namespace vicinity
