#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace vicinity {

// Counts what a client has been sent and has not polled. See Settings.max_unpolled in stream.proto.
class Credit {
 public:
  // 0 is no limit.
  void SetLimit(uint32_t limit) { limit_ = limit == 0 ? UINT32_MAX : limit; }
  void Spend() { unpolled_ += limit_ == UINT32_MAX ? 0 : 1; }
  void Polled(size_t count) { unpolled_ -= std::min(count, unpolled_); }

  size_t left() const { return limit_ - std::min(limit_, unpolled_); }
  bool Exceeds(size_t times) const { return unpolled_ >= times * limit_; }

 private:
  size_t limit_ = UINT32_MAX;
  size_t unpolled_ = 0;
};

}  // namespace vicinity
