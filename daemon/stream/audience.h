#pragma once

#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "daemon/stream/credit.h"
#include "daemon/stream/holdings.h"
#include "daemon/stream/ledger.h"
#include "proto/prefetch.h"

namespace vicinity {

// Tells a client which of its viewers need each item that it holds: see Holder in stream.proto. A root's
// whole closure enters its viewers once the client has all of it. Loop thread only.
class Audience {
 public:
  Audience(const Ledger& ledger, const Holdings& holdings, Credit& credit)
      : ledger_(ledger), holdings_(holdings), credit_(credit) {}

  // Only items of these kinds are reported.
  void Enable(ItemKind kind) { kinds_ |= 1U << static_cast<int>(kind); }
  // What the client was told on an earlier connection. It stands until DropResumed().
  void Resume(const ItemKey& key, std::span<const ViewerId> viewers);
  void DropResumed(Output& output);

  // Its claims, its place or its closure may have changed, or the client has come to hold it.
  void Note(const Root& root);
  void Prefetch(const ItemKey& key) const {
    PrefetchKey(shares_, key);
    PrefetchKey(holders_, key);
  }
  void Report(Output& output);
  // The item is about to be unloaded, whoever needs it.
  void Expel(const ItemKey& key, Output& output);

  size_t queued() const { return due_.size(); }

 private:
  // What a root counts for: each of its keys, for each of its viewers.
  struct Share {
    absl::InlinedVector<ViewerId, 4> viewers;  // In order.
    absl::InlinedVector<ItemKey, 1> keys;      // Dependencies first.
  };
  struct Holder {
    ViewerId viewer;
    uint32_t shares = 0;
    bool entered = false;
  };

  bool Enabled(ItemKind kind) const { return (kinds_ >> static_cast<int>(kind) & 1) != 0; }
  // Whether the client holds the newest of all its closure.
  bool Arrived(const Root& root) const;
  Share ShareOf(const Root* root, bool arrived, const Share& before) const;
  void Add(ViewerId viewer, const ItemKey& key, uint32_t shares, Output& output);
  void Remove(ViewerId viewer, const ItemKey& key, uint32_t shares, Output& output);

  const Ledger& ledger_;
  const Holdings& holdings_;
  Credit& credit_;
  uint32_t kinds_ = 0;
  absl::flat_hash_map<ItemKey, Share> shares_;
  absl::flat_hash_map<ItemKey, absl::InlinedVector<Holder, 2>> holders_;
  std::vector<ItemKey> due_;
  std::vector<ItemKey> resumed_;
  absl::flat_hash_set<ItemKey> expelled_;  // Those that some share still counts.
};

}  // namespace vicinity
