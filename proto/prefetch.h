// Moves come in their thousands and each touches scattered memory, so the loops over them ask for it ahead.
#pragma once

#include <cstddef>

namespace vicinity {

inline void PrefetchBytes(const void* start, size_t count) {
  constexpr size_t kLineBytes = 64;
  const auto* bytes = static_cast<const char*>(start);
  for (size_t offset = 0; offset + 1 < count; offset += kLineBytes) __builtin_prefetch(bytes + offset);
  __builtin_prefetch(bytes + count - 1);
  // GCC drops calls to a function that does nothing but prefetch.
  asm volatile("");
}

template <typename Value>
void Prefetch(const Value* value) {
  PrefetchBytes(value, sizeof(Value));
}

// For an Abseil table.
template <typename Table, typename Key>
void PrefetchKey(const Table& table, const Key& key) {
  table.prefetch(key);
  asm volatile("");
}

}  // namespace vicinity
