#include "sdk/src/arena.h"

#include <new>

namespace vicinity::sdk {

Arena::~Arena() {
  for (const auto& [start, block] : blocks_) memory_->deallocate(start, block.bytes, kAlignment);
}

void Arena::Resize(size_t bytes) {
  if (bytes == size_) return;
  const auto old = blocks_.find(start_);
  start_ = bytes > 0 ? AddBlock(bytes)->first : nullptr;
  size_ = bytes;
  gaps_.clear();
  gaps_by_size_.clear();
  AddGap(0, bytes);
  if (old != blocks_.end()) FreeIfUnused(old);
}

std::byte* Arena::Take(size_t bytes) {
  const auto fit = gaps_by_size_.lower_bound({bytes, 0});
  if (fit == gaps_by_size_.end()) {
    const auto own = AddBlock(bytes);
    own->second.pieces = 1;
    return own->first;
  }
  const auto [size, offset] = *fit;
  RemoveGap(gaps_.find(offset));
  AddGap(offset + bytes, size - bytes);
  ++blocks_.find(start_)->second.pieces;
  return start_ + offset;
}

void Arena::Give(std::byte* piece, size_t bytes) {
  const auto block = std::prev(blocks_.upper_bound(piece));
  --block->second.pieces;
  if (block->first != start_) return FreeIfUnused(block);

  size_t first = piece - start_;
  size_t end = first + bytes;
  auto next = gaps_.lower_bound(end);
  if (next != gaps_.end() && next->first == end) {
    end += next->second;
    next = RemoveGap(next);
  }
  if (next != gaps_.begin() && std::prev(next)->first + std::prev(next)->second == first) {
    first = std::prev(next)->first;
    RemoveGap(std::prev(next));
  }
  AddGap(first, end - first);
}

Arena::Blocks::iterator Arena::AddBlock(size_t bytes) {
  auto* start = static_cast<std::byte*>(memory_->allocate(bytes, kAlignment));
  try {
    return blocks_.emplace(start, Block{.bytes = bytes}).first;
  } catch (const std::bad_alloc&) {
    memory_->deallocate(start, bytes, kAlignment);
    throw;
  }
}

void Arena::FreeIfUnused(Blocks::iterator block) {
  if (block->second.pieces > 0) return;
  memory_->deallocate(block->first, block->second.bytes, kAlignment);
  blocks_.erase(block);
}

void Arena::AddGap(size_t offset, size_t bytes) {
  if (bytes == 0) return;
  try {
    gaps_.emplace(offset, bytes);
    gaps_by_size_.emplace(bytes, offset);
  } catch (const std::bad_alloc&) {
    // The gap goes unused, which Take() can bear.
    gaps_.erase(offset);
  }
}

Arena::Gaps::iterator Arena::RemoveGap(Gaps::iterator gap) {
  gaps_by_size_.erase({gap->second, gap->first});
  return gaps_.erase(gap);
}

}  // namespace vicinity::sdk
