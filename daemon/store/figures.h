#pragma once

#include <cstdint>

namespace vicinity {

class Store;

// What RocksDB says of itself at one moment.
struct StoreFigures {
  struct Family {
    uint64_t table_bytes = 0;
    uint64_t table_files = 0;
    uint64_t memtable_bytes = 0;
    uint64_t pending_compaction_bytes = 0;
  };

  Family records;
  Family payloads;
  uint64_t running_compactions = 0;
  bool stalled = false;
  uint64_t block_cache_bytes = 0;
  uint64_t disk_free_bytes = 0;
};

// Reads no data, but takes RocksDB's mutex, so it is not for the loop. Any other thread.
StoreFigures ReadFigures(const Store& store);

}  // namespace vicinity
