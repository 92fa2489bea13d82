#include "sdk/src/move_queue.h"

#include <algorithm>
#include <bit>
#include <new>
#include <thread>

#include "absl/hash/hash.h"

namespace vicinity::sdk {
namespace {

constexpr size_t kFewestMoves = 256;

}  // namespace

MoveQueue::Added MoveQueue::Add(const Move& move) {
  Buffer& buffer = *open_.exchange(nullptr, std::memory_order_acquire);
  Added added = buffer.moves.empty() ? Added::kFirst : Added::kMore;
  if (const uint32_t place = buffer.PlaceOf(move.key); place != 0) {
    buffer.moves[place - 1].pose = move.pose;
  } else if (buffer.moves.size() < limit_) {
    buffer.Add(move);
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

void MoveQueue::Buffer::Add(const Move& move) {
  moves.push_back(move);
  const bool grows = 2 * moves.size() > places.size();
  if (grows) places.assign(2 * places.size(), 0);
  for (size_t index = grows ? 0 : moves.size() - 1; index < moves.size(); ++index)
    PlaceOf(moves[index].key) = static_cast<uint32_t>(index + 1);
}

void MoveQueue::Buffer::Reserve(uint32_t count) {
  moves.reserve(count);
  places.reserve(std::bit_ceil(2 * std::max<size_t>(count, kFewestMoves)));
  if (places.empty()) Clear();
}

// The next batch is likely to be about as large.
void MoveQueue::Buffer::Clear() {
  places.assign(std::bit_ceil(2 * std::max(moves.size(), kFewestMoves)), 0);
  moves.clear();
}

}  // namespace vicinity::sdk
