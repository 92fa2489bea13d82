#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "daemon/space/description.h"
#include "daemon/world/world.h"

namespace vicinity {

// What every lookup of a batch of instances gives, unless it is null.
struct BatchDescription : Description {
  Box bounds;  // In the world.
};

struct BakedBatch {
  // NotFound unless it has them all.
  absl::StatusOr<std::vector<Payload>> Choose(std::span<const ContentHash> hashes) const;

  DescriptionPtr description;     // Null if there is no such batch.
  std::vector<Payload> payloads;  // One for each part.
};
using BakedPtr = std::shared_ptr<const BakedBatch>;

// Bakes batches of instances, and keeps those that were used last up to a number of bytes. They are keyed by
// a hash of their inputs, so clients and overlays share them and no edit has to clear any. Any thread.
class BatchCache {
 public:
  struct Stats {
    uint64_t bytes = 0;
    uint64_t baked = 0;
  };

  BatchCache(const Store& store, uint64_t capacity_bytes) : store_(store), capacity_bytes_(capacity_bytes) {}

  // Any id. Null only if it would have to be baked and `may_bake` is false.
  absl::StatusOr<BakedPtr> Get(const View& view, const BatchId& id, bool may_bake);
  // A revision that has these parts, if one is still here.
  BakedPtr Find(const ItemKey& key, std::span<const ContentHash> hashes) const;
  Stats stats() const;

 private:
  using Key = std::pair<ItemKey, uint64_t>;
  struct Entry {
    Key key;
    BakedPtr batch;
    uint64_t bytes = 0;
  };

  void Insert(const Key& key, const BakedPtr& batch);

  const Store& store_;
  const uint64_t capacity_bytes_;
  mutable std::mutex mutex_;
  std::list<Entry> order_;  // Last used first.
  std::map<Key, std::list<Entry>::iterator> index_;
  Stats stats_;
};

}  // namespace vicinity
