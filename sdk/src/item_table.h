#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <unordered_map>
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

inline ItemKey ToKey(const vic_id& object) { return {ItemKind::kObject, object.high, object.low}; }

// One revision of an object. Constant once the game has been told of it.
struct ObjectData {
  explicit ObjectData(std::pmr::memory_resource* memory) : dependencies(memory) {}

  vic_object object{};  // Without its pose. It points into `piece`.
  ItemKey key;
  std::byte* piece = nullptr;
  uint64_t bytes = 0;
  std::pmr::vector<ItemKey> dependencies;
};

// A viewer that an object has entered. An SDK thread makes and frees it, and the game thread links it.
struct Holder {
  uint64_t viewer = 0;
  Holder* previous = nullptr;
  Holder* next = nullptr;
};

// What becomes one event about an object.
struct ObjectChange {
  uint8_t type = 0;        // VIC_EVENT_.
  bool with_next = false;  // What follows should be taken in the same poll.
  uint16_t group = 1;      // This many, from here on, must be.
  uint32_t slot = 0;
  Pose pose;                      // For a load, an update or a move.
  ObjectData* data = nullptr;     // For a load or an update.
  ObjectData* retired = nullptr;  // For an update or an unload.
  Holder* holder = nullptr;       // For an enter or a leave.
  uint64_t after = 0;             // Earlier polls must have taken this many changes.
};

// The objects that the game has polled, by slot and by id. An SDK thread builds it with all the memory it
// will need; after that it is the game thread's, and never allocates.
class ObjectTable {
 public:
  struct Slot {
    vic_id id{};
    uint32_t generation = 0;  // 0 unless it is resident.
    Holder* holders = nullptr;
    vic_object object{};  // Stays after an unload.
  };

  ObjectTable(uint32_t slot_count, std::pmr::memory_resource* memory);

  // Takes over the objects of the table that this one replaces, all of which must fit.
  void Inherit(const ObjectTable& old);
  // Fills in all of `event` but its type and its viewer.
  void Apply(const ObjectChange& change, vic_event& event);
  // For a change that will be applied soon: fetches what a move needs.
  void Prefetch(const ObjectChange& change) const {
    PrefetchBytes(&slots_[change.slot], offsetof(Slot, object.local));
  }

  // Null if the handle is stale.
  const Slot* Get(const vic_item& item) const;
  // All zero if it is not resident.
  vic_item Find(const vic_id& id) const;

  uint32_t slot_count() const { return static_cast<uint32_t>(slots_.size()); }
  uint32_t resident() const { return static_cast<uint32_t>(by_id_.size()); }
  uint64_t resident_bytes() const { return resident_bytes_; }

 private:
  using Allocator = std::pmr::polymorphic_allocator<std::pair<const ItemKey, uint32_t>>;

  std::pmr::vector<Slot> slots_;
  absl::flat_hash_map<ItemKey, uint32_t, absl::Hash<ItemKey>, std::equal_to<>, Allocator> by_id_;
  uint64_t resident_bytes_ = 0;
  uint32_t last_generation_ = 0;
};

}  // namespace vicinity::sdk
