#pragma once

#include <cstdint>
#include <random>

namespace vicinity::test {

// Gives the same numbers for a seed everywhere, which the standard distributions do not.
class Dice {
 public:
  explicit Dice(uint64_t seed) : random_(seed) {}

  int Below(int limit) { return static_cast<int>(random_() % limit); }
  double Between(double low, double high) {
    return low + (high - low) * static_cast<double>(random_() >> 11) * 0x1p-53;
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace vicinity::test
