#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "proto/object.h"
#include "proto/prefetch.h"
#include "vicinity/vicinity.h"

namespace vicinity::sdk {

inline constexpr uint32_t kMaxObjectSlots = 1 << 20;

// For maps that grow. Abseil's own do not survive an allocator that runs out.
template <typename Key, typename Value>
using HashMap = std::pmr::unordered_map<Key, Value, absl::Hash<Key>>;

inline ItemKey ToKey(const vic_id& id, ItemKind kind = ItemKind::kObject) { return {kind, id.high, id.low}; }

// Here an item is of any kind but a region, whose buffers are all alike and have a pool of their own.
inline constexpr std::array kArenaKinds = {ItemKind::kArea, ItemKind::kObject, ItemKind::kBatch,
                                           ItemKind::kAsset};
inline bool IsArenaKind(ItemKind kind) { return kind >= kArenaKinds.front() && kind <= kArenaKinds.back(); }

template <typename T>
struct ByKind {
  T& operator[](ItemKind kind) {
    return each[static_cast<size_t>(kind) - static_cast<size_t>(kArenaKinds[0])];
  }
  const T& operator[](ItemKind kind) const {
    return each[static_cast<size_t>(kind) - static_cast<size_t>(kArenaKinds[0])];
  }

  std::array<T, kArenaKinds.size()> each;
};

// The most shows and hides that one poll has room for, when the pools of what can be shown have this many
// slots.
inline size_t LargestGroup(size_t slots) { return std::clamp<size_t>(slots, kMaxObjectClosure, 65536); }

// What the game is told of an area, a batch or an asset, and the memory that it points into.
struct Details {
  explicit Details(std::pmr::memory_resource* upstream) : memory(256, upstream) {}

  std::pmr::monotonic_buffer_resource memory;
  std::variant<vic_area, vic_batch, vic_asset> fields;
  // Of an asset or a batch of instances: the data that comes in parts, and their hashes.
  std::optional<std::span<std::byte>> data;
  std::pmr::string parts{&memory};
};

// One revision of an item. Constant once the game has been told of it.
struct ItemData {
  explicit ItemData(std::pmr::memory_resource* memory) : dependencies(memory) {}

  vic_object object{};         // If it is one, without its pose. It points into `piece`.
  Details* details = nullptr;  // Otherwise.
  const char* name = nullptr;
  ItemKey key;
  uint64_t revision = 0;
  std::byte* piece = nullptr;  // Of an object, an asset or a batch of instances.
  uint64_t bytes = 0;
  std::pmr::vector<ItemKey> dependencies;
  std::optional<ItemKey> replaces;
};

// A viewer that an object has entered. An SDK thread makes and frees it, and the game thread links it.
struct Holder {
  uint64_t viewer = 0;
  Holder* previous = nullptr;
  Holder* next = nullptr;
};

// What becomes one event about an item.
struct ItemChange {
  uint8_t type = 0;  // VIC_EVENT_.
  ItemKind kind{};
  bool with_next = false;  // What follows should be taken in the same poll.
  uint32_t group = 1;      // This many, from here on, must be.
  uint32_t slot = 0;
  Pose pose;                    // For a load, an update or a move.
  ItemData* data = nullptr;     // For a load or an update.
  ItemData* retired = nullptr;  // For an update or an unload.
  Holder* holder = nullptr;     // For an enter or a leave.
  uint64_t after = 0;           // Earlier polls must have taken this many changes.
};

// The items of one kind that the game has polled, by slot and by id. An SDK thread builds it with all the
// memory it will need; after that it is the game thread's, and never allocates.
class ItemTable {
 public:
  struct Slot {
    vic_id id{};
    uint32_t generation = 0;  // 0 unless it is resident.
    Holder* holders = nullptr;
    const char* name = nullptr;
    vic_object object{};  // Stays after an unload. Other kinds use its pose and `shown`.
    const Details* details = nullptr;
    bool was_shown = false;
  };

  ItemTable(ItemKind kind, uint32_t slot_count, std::pmr::memory_resource* memory);

  // Takes over the items of the table that this one replaces, all of which must fit.
  void Inherit(const ItemTable& old);
  // Fills in all of `event` but its type and its viewer.
  void Apply(const ItemChange& change, vic_event& event);
  // For a change that will be applied soon: fetches what a move needs.
  void Prefetch(const ItemChange& change) const {
    PrefetchBytes(&slots_[change.slot], offsetof(Slot, object.local));
  }

  // Null if the handle is stale.
  const Slot* Get(const vic_item& item) const;
  // All zero if it is not resident.
  vic_item Find(const vic_id& id) const;
  vic_item InSlot(uint32_t slot) const { return slot < slots_.size() ? HandleOf(slot) : vic_item{}; }
  // In no set order.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const auto& [key, slot] : by_id_) visit(HandleOf(slot), slots_[slot]);
  }

  uint32_t slot_count() const { return static_cast<uint32_t>(slots_.size()); }
  uint32_t resident() const { return static_cast<uint32_t>(by_id_.size()); }
  uint64_t resident_bytes() const { return resident_bytes_; }

 private:
  using Allocator = std::pmr::polymorphic_allocator<std::pair<const ItemKey, uint32_t>>;

  vic_item HandleOf(uint32_t slot) const {
    return {static_cast<vic_kind>(kind_), slot, slots_[slot].generation};
  }

  const ItemKind kind_;
  std::pmr::vector<Slot> slots_;
  absl::flat_hash_map<ItemKey, uint32_t, absl::Hash<ItemKey>, std::equal_to<>, Allocator> by_id_;
  uint64_t resident_bytes_ = 0;
  uint32_t last_generation_ = 0;
};

}  // namespace vicinity::sdk
