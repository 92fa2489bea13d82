#include "bench/measure.h"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>

namespace vicinity::bench {
namespace {

constexpr size_t kPageBytes = 4096;

std::vector<double> Sorted(std::vector<double> values) {
  std::ranges::sort(values);
  return values;
}

std::optional<double> ReadMegabytes(uint32_t pid, const char* file, const char* field) {
  std::ifstream text("/proc/" + std::to_string(pid) + "/" + file);
  double kibibytes = 0;
  for (std::string word; text >> word;) {
    if (word == field && text >> kibibytes) return kibibytes * 1024 / 1e6;
  }
  return std::nullopt;
}

}  // namespace

double CpuMilliseconds(uint32_t pid) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(static_cast<pid_t>(pid), &clock) != 0 || clock_gettime(clock, &time) != 0)
    return NAN;
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

double PeakMegabytes(uint32_t pid) { return ReadMegabytes(pid, "status", "VmHWM:").value_or(NAN); }

double ProportionalMegabytes(uint32_t pid) { return ReadMegabytes(pid, "smaps_rollup", "Pss:").value_or(0); }

void GiveUpSharedCode() {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find(" r-xp ") == std::string::npos || line.find('/') == std::string::npos) continue;
    void* start = nullptr;
    void* end = nullptr;
    char dash = 0;
    std::istringstream(line) >> start >> dash >> end;
    madvise(start, static_cast<char*>(end) - static_cast<char*>(start), MADV_DONTNEED);
  }
}

double Samples::Median() const {
  if (values_.empty()) return NAN;
  const std::vector<double> sorted = Sorted(values_);
  return (sorted[(size() - 1) / 2] + sorted[size() / 2]) / 2;
}

double Samples::Percentile(int percent) const {
  if (values_.empty()) return NAN;
  const size_t rank = std::max<size_t>(1, (size() * percent + 99) / 100);
  return Sorted(values_)[rank - 1];
}

std::byte* AllocateTouched(size_t bytes) {
  bytes = (bytes + kPageBytes - 1) / kPageBytes * kPageBytes;
  void* memory = std::aligned_alloc(kPageBytes, bytes);
  // Not zero, which a compiler may leave to the kernel.
  if (memory != nullptr) std::memset(memory, 1, bytes);
  return static_cast<std::byte*>(memory);
}

absl::StatusOr<std::vector<Buffer>> AllocateBuffers(size_t count, size_t bytes) {
  std::vector<Buffer> buffers(count);
  for (Buffer& buffer : buffers) {
    buffer.reset(AllocateTouched(bytes));
    if (buffer == nullptr) return absl::ResourceExhaustedError("There is not enough memory for the slots.");
  }
  return buffers;
}

}  // namespace vicinity::bench
