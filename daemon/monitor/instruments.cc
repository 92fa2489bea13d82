#include "daemon/monitor/instruments.h"

#include "daemon/monitor/families.h"
#include "daemon/monitor/log.h"

namespace vicinity {
namespace {

constexpr std::array kProducts = {"edited_region", "coarse_region", "batch"};
constexpr std::array kAccesses = {"read", "write", "background"};

struct Instruments {
  prometheus::Counter& Counter(const char* name, const char* help) {
    return Counters(registry, name, help).Add({});
  }
  prometheus::Histogram& Histogram(const char* name, const char* help) {
    return Histograms(registry, name, help).Add({}, ShortSeconds());
  }

  prometheus::Registry registry;
  const std::array<prometheus::Histogram*, kProducts.size()> bakes =
      ForEachValue(Histograms(registry, "vicinity_bake_seconds", "Time to bake one region or batch."),
                   "product", kProducts, ShortSeconds());
  prometheus::Histogram& bake_waits =
      Histogram("vicinity_bake_wait_seconds", "Time that a job waited for the baking thread.");
  prometheus::Histogram& reads = Histogram("vicinity_store_read_seconds", "Time to read one payload.");
  prometheus::Histogram& writes =
      Histogram("vicinity_store_write_seconds", "Time of one write, with its sync and any stall.");
  const std::array<prometheus::Counter*, kAccesses.size()> errors =
      ForEachValue(Counters(registry, "vicinity_store_errors_total",
                            "Failures of the store: damage, I/O errors and a full disk."),
                   "access", kAccesses);
  prometheus::Counter& read_bytes =
      Counter("vicinity_store_read_bytes_total", "Bytes of payloads read from the store.");
  prometheus::Counter& written_bytes =
      Counter("vicinity_store_written_bytes_total", "Bytes written to the store, compactions aside.");
  prometheus::Counter& missing =
      Counter("vicinity_store_missing_payloads_total", "Reads of a payload that the store does not have.");
  prometheus::Counter& flushes = Counter("vicinity_store_flushes_total", "Memtables written out as tables.");
  prometheus::Counter& compactions = Counter("vicinity_store_compactions_total", "Finished compactions.");
  prometheus::Counter& compaction_seconds =
      Counter("vicinity_store_compaction_seconds_total", "Time that finished compactions took.");
  prometheus::Counter& compaction_bytes =
      Counter("vicinity_store_compaction_written_bytes_total", "Bytes that finished compactions wrote.");
  prometheus::Counter& stalls =
      Counter("vicinity_store_stalls_total", "Times that RocksDB began to delay or stop writes.");
  prometheus::Counter& dropped_lines =
      Counter("vicinity_log_dropped_lines_total", "Log lines left out as repeats, or lost to a slow reader.");
};

// Never deleted, as other threads may count until the process ends.
Instruments& All() {
  static auto& instruments = *new Instruments();
  return instruments;
}

}  // namespace

Timed::~Timed() {
  prometheus::Histogram& histogram = activity_ == Activity::kStoreRead ? All().reads
                                     : activity_ == Activity::kStoreWrite
                                         ? All().writes
                                         : *All().bakes[static_cast<size_t>(activity_)];
  histogram.Observe(std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count());
}

void ObserveBakeWait(std::chrono::duration<double> wait) { All().bake_waits.Observe(wait.count()); }

void CountStoreError(StoreAccess access, std::string_view error) {
  const auto index = static_cast<size_t>(access);
  All().errors[index]->Increment();
  Log(LogLevel::kError, "Store error", {{"access", kAccesses[index]}, {"error", error}});
}

void CountStoreRead(uint64_t bytes) { All().read_bytes.Increment(static_cast<double>(bytes)); }

void CountStoreWrite(uint64_t bytes) { All().written_bytes.Increment(static_cast<double>(bytes)); }

void CountMissingPayload() { All().missing.Increment(); }

void CountFlush() { All().flushes.Increment(); }

void CountCompaction(uint64_t written_bytes, std::chrono::duration<double> time) {
  All().compactions.Increment();
  All().compaction_bytes.Increment(static_cast<double>(written_bytes));
  All().compaction_seconds.Increment(time.count());
}

void CountStall() { All().stalls.Increment(); }

void CountDroppedLogLines(uint64_t count) { All().dropped_lines.Increment(static_cast<double>(count)); }

std::vector<prometheus::MetricFamily> CollectInstruments() { return All().registry.Collect(); }

}  // namespace vicinity
