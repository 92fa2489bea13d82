#include "sdk/src/slot_numbers.h"

#include <algorithm>
#include <functional>

namespace vicinity::sdk {

void SlotNumbers::Grow(uint32_t count) {
  given_.reserve(count);
  if (count > in_use_.size()) in_use_.resize(count);
}

void SlotNumbers::Trim(uint32_t count) {
  while (in_use_.size() > count && !in_use_.back()) in_use_.pop_back();
  if (fresh_ <= in_use_.size()) return;
  fresh_ = static_cast<uint32_t>(in_use_.size());
  std::erase_if(given_, [&](uint32_t slot) { return slot >= fresh_; });
  std::ranges::make_heap(given_, std::greater());
}

std::optional<uint32_t> SlotNumbers::Take() {
  if (given_.empty() && fresh_ == count()) return std::nullopt;
  if (given_.empty()) given_.push_back(fresh_++);
  std::ranges::pop_heap(given_, std::greater());
  const uint32_t slot = given_.back();
  given_.pop_back();
  in_use_[slot] = true;
  return slot;
}

void SlotNumbers::Give(uint32_t slot) {
  in_use_[slot] = false;
  given_.push_back(slot);
  std::ranges::push_heap(given_, std::greater());
}

}  // namespace vicinity::sdk
