#include "sdk/src/slot_pool.h"

#include <algorithm>
#include <new>

#include "sdk/src/sizing.h"

namespace vicinity::sdk {

uint32_t SlotPool::BuffersFor(uint32_t slots) const {
  return slots == 0 ? 0 : slots + SpareBuffers(buffer_bytes_);
}

void SlotPool::Reset(size_t buffer_bytes) {
  FreeDownTo(0);
  buffer_bytes_ = buffer_bytes;
  capacity_ = 0;
  used_buffers_ = 0;
  ++epoch_;
}

bool SlotPool::SetCapacity(uint32_t slots) {
  const size_t free_before = free_buffers_.size();
  try {
    free_buffers_.reserve(BuffersFor(slots));
    while (free_buffers_.size() + used_buffers_ < BuffersFor(slots)) {
      free_buffers_.push_back(
          static_cast<std::byte*>(host_.pool_memory.allocate(buffer_bytes_, alignment())));
    }
    slots_.Grow(slots);
  } catch (const std::bad_alloc&) {
    FreeDownTo(free_before);
    return false;
  }
  std::ranges::rotate(free_buffers_, free_buffers_.begin() + static_cast<ptrdiff_t>(free_before));
  capacity_ = slots;
  return true;
}

void SlotPool::Trim() {
  FreeDownTo(buffer_capacity() - std::min(buffer_capacity(), used_buffers_));
  slots_.Trim(capacity_);
}

void SlotPool::GiveSlot(uint32_t slot) {
  slots_.Give(slot);
  ++released_.slots;
}

std::optional<SlotPool::Buffer> SlotPool::TakeBuffer() {
  if (free_buffers_.empty()) return std::nullopt;
  const Buffer buffer = {free_buffers_.back(), buffer_bytes_, epoch_};
  free_buffers_.pop_back();
  ++used_buffers_;
  return buffer;
}

void SlotPool::GiveBuffer(const Buffer& buffer) {
  if (buffer.epoch != epoch_) return host_.pool_memory.deallocate(buffer.data, buffer.bytes, alignment());
  free_buffers_.push_back(buffer.data);
  --used_buffers_;
  ++released_.buffers;
}

uint32_t SlotPool::buffer_capacity() const { return BuffersFor(capacity_); }

size_t SlotPool::alignment() const { return std::max<size_t>(64, host_.row_alignment); }

void SlotPool::FreeDownTo(size_t free_count) {
  for (; free_buffers_.size() > free_count; free_buffers_.pop_back()) {
    host_.pool_memory.deallocate(free_buffers_.back(), buffer_bytes_, alignment());
  }
}

}  // namespace vicinity::sdk
