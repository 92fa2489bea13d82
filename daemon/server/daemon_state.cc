#include "daemon/server/daemon_state.h"

#include <algorithm>
#include <chrono>
#include <ctime>

#include "daemon/monitor/families.h"
#include "proto/item_key.h"

namespace vicinity {
namespace {

const std::chrono::duration<double> kStartTime = std::chrono::system_clock::now().time_since_epoch();

// The series of one scrape.
class Sheet {
 public:
  prometheus::Gauge& Gauge(const char* name, const char* help, const prometheus::Labels& labels = {}) {
    return Gauges(registry_, name, help).Add(labels);
  }
  prometheus::Counter& Counter(const char* name, const char* help) {
    return Counters(registry_, name, help).Add({});
  }
  std::vector<prometheus::MetricFamily> Collect() const { return registry_.Collect(); }

 private:
  prometheus::Registry registry_;
};

void RaiseTo(prometheus::Gauge& gauge, double value) { gauge.Set(std::max(gauge.Value(), value)); }

double Share(uint64_t used, uint64_t capacity) {
  return capacity == 0 ? 0 : static_cast<double>(used) / static_cast<double>(capacity);
}

void AddProcess(const DaemonState& state, Sheet& sheet) {
  sheet
      .Gauge("vicinity_build_info", "Always 1; the label gives the daemon's version.",
             {{"version", state.status.version()}})
      .Set(1);
  sheet.Gauge("process_resident_memory_bytes", "The daemon's resident set.").Set(state.status.memory_bytes());
  sheet.Gauge("process_start_time_seconds", "When the daemon started, as a Unix time.")
      .Set(kStartTime.count());
  sheet.Counter("process_cpu_seconds_total", "Processor time of all its threads.")
      .Increment(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
}

void AddCaches(const DaemonState& state, Sheet& sheet) {
  const v1::GetStatusResponse& status = state.status;
  sheet.Gauge("vicinity_cache_bytes", "Size of the shared payload cache.").Set(status.cache_bytes());
  sheet.Gauge("vicinity_cache_capacity_bytes", "Limit of the shared payload cache.")
      .Set(status.cache_capacity_bytes());
  sheet.Counter("vicinity_cache_hits_total", "Payloads served from the cache.").Increment(state.cache_hits);
  sheet.Counter("vicinity_cache_misses_total", "Payloads that had to be read from the store.")
      .Increment(state.cache_misses);
  sheet.Gauge("vicinity_batch_cache_bytes", "Size of the cache of baked batches.")
      .Set(status.batch_cache_bytes());
  sheet.Gauge("vicinity_batch_cache_capacity_bytes", "Limit of the cache of baked batches.")
      .Set(state.batch_cache_capacity_bytes);
  sheet.Counter("vicinity_batches_baked_total", "Batches of instances that were baked.")
      .Increment(status.batches_baked());
  sheet.Gauge("vicinity_bake_queued_jobs", "Regions and batches that clients wait to have baked.")
      .Set(state.unfinished_bakes);
  sheet.Gauge("vicinity_objects_in_memory", "Objects that the daemon has paged in.")
      .Set(status.objects_in_memory());
  sheet.Gauge("vicinity_chunks_in_memory", "The chunks that those are in.").Set(status.chunks_in_memory());
}

void AddClients(const v1::GetStatusResponse& status, Sheet& sheet) {
  sheet.Gauge("vicinity_clients", "Connected clients.").Set(status.clients_size());
  auto& viewers = sheet.Gauge("vicinity_viewers", "Viewers of all clients.");
  auto& not_ready =
      sheet.Gauge("vicinity_not_ready_viewers", "Viewers that wait for something they require.");
  auto& longest =
      sheet.Gauge("vicinity_longest_not_ready_seconds", "The longest that one of those has waited.");
  auto& queued = sheet.Gauge("vicinity_queued_items", "Claimed items still to be looked up or sent.");
  auto& loading = sheet.Gauge("vicinity_loading_items", "Items whose payloads are being read or sent.");
  auto& unplaced = sheet.Gauge("vicinity_unplaced_items", "Claimed items for which a pool has no room.");
  auto& over_budget =
      sheet.Gauge("vicinity_over_budget_clients", "Clients that want more than their pools hold.");
  auto& prefetching =
      sheet.Gauge("vicinity_prefetching_clients", "Clients whose world is still being read into RAM.");
  const auto areas_that_are = [&](const char* state) -> auto& {
    return sheet.Gauge("vicinity_areas", "Areas that are not closed, summed over clients.",
                       {{"state", state}});
  };
  auto& open_areas = areas_that_are("open");
  auto& loading_areas = areas_that_are("loading");
  auto& failed_areas = areas_that_are("error");

  for (const v1::ClientStatus& client : status.clients()) {
    viewers.Increment(client.viewers_size());
    queued.Increment(client.queued());
    loading.Increment(client.loading());
    unplaced.Increment(client.unplaced());
    over_budget.Increment(client.unplaced() > 0 ? 1 : 0);
    prefetching.Increment(client.prefetching() ? 1 : 0);
    for (const v1::AreaStatus& area : client.areas()) {
      (area.state() == v1::AREA_STATE_OPEN    ? open_areas
       : area.state() == v1::AREA_STATE_ERROR ? failed_areas
                                              : loading_areas)
          .Increment();
    }
    for (const v1::ViewerStatus& viewer : client.viewers()) {
      // A game that has paused streaming is not waiting.
      if (viewer.ready() || client.paused()) continue;
      not_ready.Increment();
      RaiseTo(longest, viewer.not_ready_seconds());
    }
  }
}

void AddPools(const v1::GetStatusResponse& status, ItemKind kind, Sheet& sheet) {
  const auto gauge = [&](const char* name, const char* help) -> auto& {
    return sheet.Gauge(name, help, {{"kind", KindName(kind)}});
  };
  auto& items = gauge("vicinity_resident_items", "Items resident in clients, each of which uses one slot.");
  auto& bytes = gauge("vicinity_resident_bytes", "Decoded size of the items resident in clients.");
  auto& slots = gauge("vicinity_pool_slots", "Slots in the pools of all clients.");
  auto& capacity = gauge("vicinity_pool_capacity_bytes", "Bytes in those pools that limit their bytes.");
  auto& slot_use = gauge("vicinity_pool_max_use_ratio", "Share of slots in use in the fullest pool.");
  auto& byte_use = gauge("vicinity_pool_max_byte_use_ratio", "Share of bytes in use in the fullest pool.");
  for (const v1::ClientStatus& client : status.clients()) {
    for (const v1::PoolStatus& pool : client.pools()) {
      if (static_cast<ItemKind>(pool.kind()) != kind) continue;
      items.Increment(pool.resident_items());
      bytes.Increment(pool.resident_bytes());
      slots.Increment(pool.slots());
      capacity.Increment(pool.capacity_bytes());
      RaiseTo(slot_use, Share(pool.resident_items(), pool.slots()));
      RaiseTo(byte_use, Share(pool.resident_bytes(), pool.capacity_bytes()));
    }
  }
}

void AddFamily(const char* family, const StoreFigures::Family& figures, Sheet& sheet) {
  const auto set = [&](const char* name, const char* help, uint64_t value) {
    sheet.Gauge(name, help, {{"family", family}}).Set(value);
  };
  set("vicinity_store_table_bytes", "Size of the table files in use.", figures.table_bytes);
  set("vicinity_store_table_files", "Table files in use.", figures.table_files);
  set("vicinity_store_memtable_bytes", "Memory of writes that are not yet in tables.",
      figures.memtable_bytes);
  set("vicinity_store_pending_compaction_bytes", "RocksDB's estimate of what it has yet to compact.",
      figures.pending_compaction_bytes);
}

void AddStore(const StoreFigures& store, Sheet& sheet) {
  AddFamily("records", store.records, sheet);
  AddFamily("payloads", store.payloads, sheet);
  sheet.Gauge("vicinity_store_running_compactions", "Compactions under way.").Set(store.running_compactions);
  sheet.Gauge("vicinity_store_stalled", "1 while RocksDB delays or stops writes.").Set(store.stalled ? 1 : 0);
  sheet.Gauge("vicinity_store_block_cache_bytes", "Size of RocksDB's cache of records.")
      .Set(store.block_cache_bytes);
  sheet.Gauge("vicinity_store_disk_free_bytes", "Room left on the world's disk.").Set(store.disk_free_bytes);
}

}  // namespace

std::vector<prometheus::MetricFamily> CollectState(const DaemonState& state) {
  Sheet sheet;
  AddProcess(state, sheet);
  AddClients(state.status, sheet);
  for (const ItemKind kind : kItemKinds) AddPools(state.status, kind, sheet);
  AddCaches(state, sheet);
  AddStore(state.store, sheet);
  return sheet.Collect();
}

}  // namespace vicinity
