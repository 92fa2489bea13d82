#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "daemon/store/store.h"

namespace vicinity {

// The payloads used last, up to a number of bytes, shared by all clients. Any thread.
class PayloadCache {
 public:
  using Bytes = std::shared_ptr<const std::string>;

  struct Stats {
    uint64_t bytes = 0;
    uint64_t capacity_bytes = 0;
    uint64_t hits = 0;
    uint64_t misses = 0;
  };

  PayloadCache(const Store& store, uint64_t capacity_bytes) : store_(store) {
    stats_.capacity_bytes = capacity_bytes;
  }

  // Reads the store on a miss. The bytes stay valid after they are evicted.
  absl::StatusOr<Bytes> Get(const ContentHash& hash);
  // Caches a payload if that evicts nothing, and returns false if it would. Counts as neither a hit nor a
  // miss.
  bool Prefetch(const ContentHash& hash);

  void SetCapacity(uint64_t bytes);
  Stats stats() const;

 private:
  using Order = std::list<std::pair<ContentHash, Bytes>>;

  // These two need `mutex_`.
  void Insert(Order::iterator position, const ContentHash& hash, const Bytes& bytes);
  void Trim();

  const Store& store_;
  mutable std::mutex mutex_;
  Order order_;  // Last used first.
  absl::flat_hash_map<ContentHash, Order::iterator> index_;
  Stats stats_;
};

}  // namespace vicinity
