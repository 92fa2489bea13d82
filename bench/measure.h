// Clocks, statistics and memory for measuring.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"

namespace vicinity::bench {

using Clock = std::chrono::steady_clock;

inline double MillisecondsSince(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

// User and system time of all the threads of a process; 0 is this one. NaN if there is no such process.
double CpuMilliseconds(uint32_t pid = 0);

// The most that a process has had resident since it started, in millions of bytes. NaN if there is no such
// process.
double PeakMegabytes(uint32_t pid);

// A process's proportional set size, in millions of bytes: each page that it shares counts in part. 0 if
// there is no such process.
double ProportionalMegabytes(uint32_t pid);
// Unmaps this process's pages of code until they are next run, so that it takes no share of those in others'
// proportional sizes.
void GiveUpSharedCode();

// Repeated measurements of one thing. Every statistic of none is NaN.
class Samples {
 public:
  void Add(double value, size_t times = 1) { values_.insert(values_.end(), times, value); }
  void Add(const Samples& other) {
    values_.insert(values_.end(), other.values_.begin(), other.values_.end());
  }

  size_t size() const { return values_.size(); }
  double Median() const;
  // The least value that `percent` of them do not exceed.
  double Percentile(int percent) const;
  double Min() const { return Percentile(0); }
  double Max() const { return Percentile(100); }

 private:
  std::vector<double> values_;
};

// Page-aligned memory whose every page has been written to, so that using it takes no page fault. The slots
// of every streamer come from here. Release it with std::free. Null if there is none.
std::byte* AllocateTouched(size_t bytes);

struct FreeMemory {
  void operator()(std::byte* memory) const { std::free(memory); }
};
using Buffer = std::unique_ptr<std::byte, FreeMemory>;

// `count` buffers from AllocateTouched().
absl::StatusOr<std::vector<Buffer>> AllocateBuffers(size_t count, size_t bytes);

}  // namespace vicinity::bench
