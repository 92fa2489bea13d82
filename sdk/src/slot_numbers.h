#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <vector>

namespace vicinity::sdk {

// Which of one kind's slots are in use. Only Grow() allocates.
class SlotNumbers {
 public:
  explicit SlotNumbers(std::pmr::memory_resource* memory) : in_use_(memory), given_(memory) {}

  // Makes count() at least this.
  void Grow(uint32_t count);
  // Lowers count() towards `count`, as far as the highest slot in use allows.
  void Trim(uint32_t count);

  // The lowest that is free; empty if none is.
  std::optional<uint32_t> Take();
  void Give(uint32_t slot);

  // Every slot number is below this.
  uint32_t count() const { return static_cast<uint32_t>(in_use_.size()); }
  uint32_t used() const { return fresh_ - static_cast<uint32_t>(given_.size()); }

 private:
  std::pmr::vector<bool> in_use_;
  uint32_t fresh_ = 0;                // All from here on are free.
  std::pmr::vector<uint32_t> given_;  // The free ones below that, as a heap.
};

}  // namespace vicinity::sdk
