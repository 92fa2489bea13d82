#pragma once

#include <cstddef>

namespace vicinity {

// Moves come in their thousands and each touches scattered memory, so the loops over them ask for it ahead.
template <typename Value>
void Prefetch(const Value* value) {
  constexpr size_t kLineBytes = 64;
  for (size_t offset = 0; offset < sizeof(Value); offset += kLineBytes)
    __builtin_prefetch(reinterpret_cast<const char*>(value) + offset);
}

}  // namespace vicinity
