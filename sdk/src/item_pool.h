#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <utility>

#include "absl/status/statusor.h"
#include "sdk/src/arena.h"
#include "sdk/src/host.h"
#include "sdk/src/object_table.h"
#include "sdk/src/slot_numbers.h"

namespace vicinity::v1 {
class Item;
}

namespace vicinity::sdk {

// The slots, bytes and holders of objects. It frees whatever has not been given back when it ends. SDK
// threads, one at a time.
class ObjectPool {
 public:
  struct Room {
    uint32_t slots = 0;
    uint64_t bytes = 0;

    friend bool operator==(const Room&, const Room&) = default;
  };

  explicit ObjectPool(const Host& host)
      : nodes_(&host.memory), arena_(&host.memory, &nodes_), slots_(&host.memory) {}

  // Grows at once. The capacity stays as it is if this throws.
  void SetCapacity(const Room& capacity);
  // Gives up the high slot numbers that are beyond the capacity.
  void Trim() { slots_.Trim(capacity_.slots); }

  std::optional<uint32_t> TakeSlot() { return slots_.Take(); }
  void GiveSlot(uint32_t slot);
  // Lays the object out in the arena. Null if the item is not an object.
  ObjectData* Decode(const v1::Item& item);
  void Give(ObjectData* data);
  Holder* NewHolder(uint64_t viewer) { return allocator().new_object<Holder>(Holder{.viewer = viewer}); }
  void Give(Holder* holder) { allocator().delete_object(holder); }

  // For small things that come and go with objects.
  std::pmr::memory_resource* nodes() { return &nodes_; }
  const Room& capacity() const { return capacity_; }
  // As in SlotPool.
  uint32_t slot_count() const { return slots_.count(); }
  Room used() const { return {slots_.used(), used_bytes_}; }
  Room TakeReleased() { return std::exchange(released_, {}); }
  bool has_released() const { return released_ != Room{}; }

 private:
  std::pmr::polymorphic_allocator<> allocator() { return &nodes_; }

  std::pmr::unsynchronized_pool_resource nodes_;
  Arena arena_;
  SlotNumbers slots_;
  Room capacity_;
  uint64_t used_bytes_ = 0;
  Room released_;
};

}  // namespace vicinity::sdk
