#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace vicinity::sdk {

// A client is not settled until a command has followed the answer to its moves. A game that moves objects
// mostly sends one soon anyway, so this waits a little before it asks for one. Game thread only; frame-safe.
class MoveSync {
 public:
  using Clock = std::chrono::steady_clock;

  // Takes the writer's count of answered moves and the latest command. Returns whether to send another.
  bool Update(uint64_t answered, uint64_t command) {
    if (command != command_) due_.reset();
    command_ = command;
    if (answered != answered_)
      due_ = answered_ < hurry_to_ ? Clock::now() : due_.value_or(Clock::now() + kPatience);
    answered_ = answered;
    if (!due_ || Clock::now() < *due_) return false;
    due_.reset();
    return true;
  }
  // The game waits for the moves up to this count.
  void Hurry(uint64_t made) { hurry_to_ = made; }

  // When Update() has something to do.
  Clock::time_point Due(uint64_t answered) const {
    return answered != answered_ ? Clock::time_point::min() : due_.value_or(Clock::time_point::max());
  }
  bool Covers(uint64_t made, uint64_t command) const {
    return made == answered_ && (!due_ || command != command_);
  }

 private:
  static constexpr std::chrono::milliseconds kPatience{100};

  uint64_t answered_ = 0;
  uint64_t command_ = 0;
  uint64_t hurry_to_ = 0;
  std::optional<Clock::time_point> due_;
};

}  // namespace vicinity::sdk
