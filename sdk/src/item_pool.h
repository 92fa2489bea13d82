#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <utility>

#include "absl/status/statusor.h"
#include "sdk/src/arena.h"
#include "sdk/src/host.h"
#include "sdk/src/item_table.h"
#include "sdk/src/slot_numbers.h"

namespace vicinity::v1 {
class Item;
}

namespace vicinity::sdk {

// The slots, bytes and holders of one kind of item. It frees whatever has not been given back when it ends.
// SDK threads, one at a time.
class ItemPool {
 public:
  struct Room {
    uint32_t slots = 0;
    uint64_t bytes = 0;

    friend bool operator==(const Room&, const Room&) = default;
  };

  // The arena comes from `bulk`.
  ItemPool(const Host& host, std::pmr::memory_resource* bulk)
      : nodes_(&host.memory), arena_(bulk, &nodes_), slots_(&host.memory) {}

  // Grows at once. The capacity stays as it is if this throws.
  void SetCapacity(const Room& capacity);
  // Gives up the high slot numbers that are beyond the capacity.
  void Trim() { slots_.Trim(capacity_.slots); }

  std::optional<uint32_t> TakeSlot() { return slots_.Take(); }
  void GiveSlot(uint32_t slot);
  // Lays the item out. Data that comes in parts is still to be filled in. Null if its header is not one of
  // its kind.
  ItemData* Decode(const v1::Item& item);
  void Give(ItemData* data);
  Holder* NewHolder(uint64_t viewer) { return allocator().new_object<Holder>(Holder{.viewer = viewer}); }
  void Give(Holder* holder) { allocator().delete_object(holder); }

  // For small things that come and go with items.
  std::pmr::memory_resource* nodes() { return &nodes_; }
  const Room& capacity() const { return capacity_; }
  // As in SlotPool.
  uint32_t slot_count() const { return slots_.count(); }
  Room used() const { return {slots_.used(), used_bytes_}; }
  Room TakeReleased() { return std::exchange(released_, {}); }
  bool has_released() const { return released_ != Room{}; }

 private:
  std::pmr::polymorphic_allocator<> allocator() { return &nodes_; }
  void Free(ItemData* data);

  std::pmr::unsynchronized_pool_resource nodes_;
  Arena arena_;
  SlotNumbers slots_;
  Room capacity_;
  uint64_t used_bytes_ = 0;
  Room released_;
};

}  // namespace vicinity::sdk
