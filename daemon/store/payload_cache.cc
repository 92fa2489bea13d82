#include "daemon/store/payload_cache.h"

#include "proto/status_macros.h"

namespace vicinity {
namespace {

// The bookkeeping counts too: strips of flat ground are smaller than it is.
uint64_t Cost(const std::string& bytes) { return bytes.size() + 160; }

}  // namespace

absl::StatusOr<PayloadCache::Bytes> PayloadCache::Get(const ContentHash& hash) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = index_.find(hash); found != index_.end()) {
      ++stats_.hits;
      order_.splice(order_.begin(), order_, found->second);
      return found->second->second;
    }
    ++stats_.misses;
  }
  VIC_ASSIGN_OR_RETURN(std::string stored, store_.GetPayload(hash));
  auto bytes = std::make_shared<const std::string>(std::move(stored));
  const std::lock_guard lock(mutex_);
  Insert(order_.begin(), hash, bytes);
  Trim();
  return bytes;
}

bool PayloadCache::Prefetch(const ContentHash& hash) {
  if (const std::lock_guard lock(mutex_); index_.contains(hash)) return true;
  absl::StatusOr<std::string> stored = store_.GetPayload(hash);
  if (!stored.ok()) return true;  // The client that needs it will be told.
  const std::lock_guard lock(mutex_);
  if (stats_.bytes + Cost(*stored) > stats_.capacity_bytes) return false;
  Insert(order_.end(), hash, std::make_shared<const std::string>(*std::move(stored)));
  return true;
}

void PayloadCache::SetCapacity(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  stats_.capacity_bytes = bytes;
  Trim();
}

PayloadCache::Stats PayloadCache::stats() const {
  const std::lock_guard lock(mutex_);
  return stats_;
}

void PayloadCache::Insert(Order::iterator position, const ContentHash& hash, const Bytes& bytes) {
  const auto [slot, added] = index_.try_emplace(hash);
  if (!added) return;
  slot->second = order_.emplace(position, hash, bytes);
  stats_.bytes += Cost(*bytes);
}

void PayloadCache::Trim() {
  for (; stats_.bytes > stats_.capacity_bytes; order_.pop_back()) {
    stats_.bytes -= Cost(*order_.back().second);
    index_.erase(order_.back().first);
  }
}

}  // namespace vicinity
