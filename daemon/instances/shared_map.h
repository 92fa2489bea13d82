#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <memory>

#include "absl/container/flat_hash_map.h"

namespace vicinity {

// A hash map whose copies share what neither has changed. Any thread, but for the one copy that is being
// changed.
template <typename Key, typename Value>
class SharedMap {
 public:
  // Null if there is none.
  const Value* Find(const Key& key) const {
    const Shard* shard = shards_[ShardOf(key)].get();
    if (shard == nullptr) return nullptr;
    const auto found = shard->find(key);
    return found == shard->end() ? nullptr : &found->second;
  }
  size_t size() const { return size_; }

  // In no set order.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const std::shared_ptr<Shard>& shard : shards_) {
      if (shard == nullptr) continue;
      for (const auto& [key, value] : *shard) visit(key, value);
    }
  }

  // Changes one map, of which no copy may be made while this lives.
  class Writer;

 private:
  static constexpr size_t kShards = 256;
  using Shard = absl::flat_hash_map<Key, Value>;

  // By the top bits, as the shards go by the others.
  static size_t ShardOf(const Key& key) { return absl::Hash<Key>()(key) / (SIZE_MAX / kShards + 1); }

  std::array<std::shared_ptr<Shard>, kShards> shards_;
  size_t size_ = 0;
};

template <typename Key, typename Value>
class SharedMap<Key, Value>::Writer {
 public:
  explicit Writer(SharedMap& map) : map_(map) {}

  void Set(const Key& key, Value value) {
    map_.size_ += Own(key).insert_or_assign(key, std::move(value)).second ? 1 : 0;
  }
  void Erase(const Key& key) { map_.size_ -= Own(key).erase(key); }

 private:
  Shard& Own(const Key& key) {
    const size_t index = ShardOf(key);
    std::shared_ptr<Shard>& shard = map_.shards_[index];
    if (!owned_[index])
      shard = shard != nullptr ? std::make_shared<Shard>(*shard) : std::make_shared<Shard>();
    owned_[index] = true;
    return *shard;
  }

  SharedMap& map_;
  std::bitset<kShards> owned_;
};

}  // namespace vicinity
