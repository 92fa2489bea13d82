// The metrics of the layers below the server. They count for the whole process, which has one world. Any
// thread.
#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>
#include <vector>

namespace prometheus {
struct MetricFamily;
}

namespace vicinity {

enum class Activity : uint8_t { kBakeEditedRegion, kBakeCoarseRegion, kBakeBatch, kStoreRead, kStoreWrite };

// Adds its own lifetime to the activity's histogram.
class Timed {
 public:
  explicit Timed(Activity activity) : activity_(activity) {}
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;
  ~Timed();

 private:
  const Activity activity_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

void ObserveBakeWait(std::chrono::duration<double> wait);

enum class StoreAccess : uint8_t { kRead, kWrite, kBackground };

// Logs it too.
void CountStoreError(StoreAccess access, std::string_view error);
void CountStoreRead(uint64_t bytes);
void CountStoreWrite(uint64_t bytes);
void CountMissingPayload();
void CountFlush();
void CountCompaction(uint64_t written_bytes, std::chrono::duration<double> time);
void CountStall();

void CountDroppedLogLines(uint64_t count);

std::vector<prometheus::MetricFamily> CollectInstruments();

}  // namespace vicinity
