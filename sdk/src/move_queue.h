#pragma once

#include <atomic>
#include <cstdint>
#include <memory_resource>
#include <vector>

#include "proto/object.h"
#include "sdk/src/key_map.h"

namespace vicinity::sdk {

struct Move {
  ItemKey key;
  Pose pose;
};
using Moves = std::pmr::vector<Move>;

// The game's moves on their way to the writer: the latest for each object. Add() is the game thread's and
// never waits. The rest may run alongside it, but needs a lock against each other.
class MoveQueue {
 public:
  enum class Added : uint8_t { kFirst, kMore, kFull };

  explicit MoveQueue(std::pmr::memory_resource* memory) : one_(memory), other_(memory) {}

  // Frame-safe.
  Added Add(const Move& move);
  // Makes room for at least this many objects. Game thread only.
  void Reserve(uint32_t count);
  // Empties the queue, also if it throws.
  void Take(Moves& moves);

 private:
  using Buffer = KeyMap<Move>;

  Buffer one_;
  Buffer other_;
  uint32_t limit_ = 0;
  std::atomic<Buffer*> open_ = &one_;  // Null during Add().
  Buffer* closed_ = &other_;
};

}  // namespace vicinity::sdk
