// The flight of `memory`. Each side is a program of its own, so that it has only its own libraries loaded.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <thread>

#include "bench/measure.h"
#include "bench/streamer.h"

namespace vicinity::bench {

inline constexpr Place kFlightStart = {7, 7};
inline constexpr Place kFlightEnd = {17, 15};
inline constexpr int kFlightFrames = 8 * 60;

// Calls `frame` at 60 Hz, until it returns false. Returns whether it never did.
inline bool Fly(const std::function<bool(Point position, Point velocity)>& frame) {
  const Point from = MiddleOf(kFlightStart);
  const Point step = {(MiddleOf(kFlightEnd).x - from.x) / kFlightFrames,
                      (MiddleOf(kFlightEnd).z - from.z) / kFlightFrames};
  const Clock::time_point start = Clock::now();
  for (int i = 0; i <= kFlightFrames; ++i) {
    if (!frame({from.x + i * step.x, from.z + i * step.z}, {60 * step.x, 60 * step.z})) return false;
    std::this_thread::sleep_until(start + i * std::chrono::microseconds(1'000'000 / 60));
  }
  return true;
}

// Of every level-0 sample within 512 m of the flight's end. `find` gives the address of one.
inline uint64_t DigestOfEnd(const std::function<const std::byte*(int layer, int x, int z)>& find) {
  const Point end = MiddleOf(kFlightEnd);
  uint64_t digest = 0;
  for (int layer = 0; layer < kLayers; ++layer) {
    for (int z = -512; z < 512; ++z) {
      for (int x = -512; x < 512; ++x) {
        const std::byte* found = find(layer, static_cast<int>(end.x) + x, static_cast<int>(end.z) + z);
        Sample sample = 0;
        if (found != nullptr) std::memcpy(&sample, found, sizeof(sample));
        digest = digest * 1'000'003 + sample;
      }
    }
  }
  return digest;
}

}  // namespace vicinity::bench
