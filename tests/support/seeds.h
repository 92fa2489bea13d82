#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace vicinity::test {

// How many seeds a random test tries. VICINITY_SEEDS=N asks for another number.
inline uint64_t SeedCount(uint64_t usual) {
  const char* const asked = std::getenv("VICINITY_SEEDS");
  return asked == nullptr ? usual : std::stoul(asked);
}

}  // namespace vicinity::test
