#include "sdk/src/move_queue.h"

#include <bit>
#include <new>
#include <thread>

#include "absl/hash/hash.h"

namespace vicinity::sdk {

MoveQueue::Added MoveQueue::Add(const Move& move) {
  Buffer& buffer = *open_.exchange(nullptr, std::memory_order_acquire);
  Added added = buffer.moves.empty() ? Added::kFirst : Added::kMore;
  if (uint32_t& place = buffer.PlaceOf(move.key); place != 0) {
    buffer.moves[place - 1].pose = move.pose;
  } else if (buffer.moves.size() < limit_) {
    buffer.moves.push_back(move);
    place = static_cast<uint32_t>(buffer.moves.size());
  } else {
    added = Added::kFull;
  }
  open_.store(&buffer, std::memory_order_release);
  return added;
}

void MoveQueue::Reserve(uint32_t count) {
  if (count <= limit_) return;
  one_.Reserve(count);
  other_.Reserve(count);
  limit_ = count;
}

void MoveQueue::Take(Moves& moves) {
  Buffer* const open = closed_ == &one_ ? &other_ : &one_;
  for (Buffer* seen = open; !open_.compare_exchange_strong(seen, closed_); seen = open)
    std::this_thread::yield();
  closed_ = open;
  try {
    moves.assign(open->moves.begin(), open->moves.end());
  } catch (const std::bad_alloc&) {
    open->Clear();
    throw;
  }
  open->Clear();
}

uint32_t& MoveQueue::Buffer::PlaceOf(const ItemKey& key) {
  for (size_t index = absl::Hash<ItemKey>()(key);; ++index) {
    uint32_t& place = places[index & (places.size() - 1)];
    if (place == 0 || moves[place - 1].key == key) return place;
  }
}

void MoveQueue::Buffer::Reserve(uint32_t count) {
  moves.reserve(count);
  places = std::pmr::vector<uint32_t>(std::bit_ceil(2 * moves.capacity()), places.get_allocator());
  for (uint32_t index = 0; index < moves.size(); ++index) PlaceOf(moves[index].key) = index + 1;
}

// Last in, first out, so that each is still found.
void MoveQueue::Buffer::Clear() {
  for (; !moves.empty(); moves.pop_back()) PlaceOf(moves.back().key) = 0;
}

}  // namespace vicinity::sdk
