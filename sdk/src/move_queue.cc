#include "sdk/src/move_queue.h"

#include <new>
#include <thread>

namespace vicinity::sdk {

MoveQueue::Added MoveQueue::Add(const Move& move) {
  Buffer& buffer = *open_.exchange(nullptr, std::memory_order_acquire);
  Added added = buffer.empty() ? Added::kFirst : Added::kMore;
  if (Move* earlier = buffer.Find(move.key)) {
    earlier->pose = move.pose;
  } else if (buffer.size() < limit_) {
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
    moves.assign(open->entries().begin(), open->entries().end());
  } catch (const std::bad_alloc&) {
    open->Clear();
    throw;
  }
  open->Clear();
}

}  // namespace vicinity::sdk
