#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <utility>
#include <vector>

#include "sdk/src/host.h"
#include "sdk/src/slot_numbers.h"

namespace vicinity::sdk {

// Slot numbers and equal buffers for one kind. Each buffer is an allocation of its own, so the pool can grow
// and shrink around those in use. SDK threads, one at a time.
class SlotPool {
 public:
  struct Buffer {
    std::byte* data = nullptr;
    size_t bytes = 0;
    uint32_t epoch = 0;
  };

  explicit SlotPool(const Host& host) : host_(host), free_buffers_(&host.memory), slots_(&host.memory) {}
  // Every buffer must have been given back.
  ~SlotPool() { Reset(0); }

  // Starts over with buffers of another size and no capacity. Old ones are freed as they come back.
  void Reset(size_t buffer_bytes);
  // Grows at once. Returns false, and changes nothing, if there is no memory.
  bool SetCapacity(uint32_t slots);
  // Gives up the free buffers and the high slot numbers that are beyond the capacity.
  void Trim();

  // The lowest that is free; empty if none is.
  std::optional<uint32_t> TakeSlot() { return slots_.Take(); }
  void GiveSlot(uint32_t slot);
  // Empty if none is free.
  std::optional<Buffer> TakeBuffer();
  void GiveBuffer(const Buffer& buffer);

  uint32_t capacity() const { return capacity_; }
  uint32_t buffer_capacity() const;
  // Every slot number is below this. It exceeds the capacity until a shrunken pool's high slots have drained.
  uint32_t slot_count() const { return slots_.count(); }

  // Slots, and buffers since the last Reset().
  struct Count {
    uint32_t slots = 0;
    uint32_t buffers = 0;
  };
  Count used() const { return {slots_.used(), used_buffers_}; }
  // What has been given back since the last call.
  Count TakeReleased() { return std::exchange(released_, {}); }
  bool has_released() const { return released_.slots > 0 || released_.buffers > 0; }

 private:
  uint32_t BuffersFor(uint32_t slots) const;
  size_t alignment() const;
  void FreeDownTo(size_t free_count);

  const Host& host_;
  size_t buffer_bytes_ = 0;
  uint32_t epoch_ = 0;
  uint32_t capacity_ = 0;
  std::pmr::vector<std::byte*> free_buffers_;  // The last is used first, so untouched memory stays untouched.
  SlotNumbers slots_;
  uint32_t used_buffers_ = 0;
  Count released_;
};

}  // namespace vicinity::sdk
