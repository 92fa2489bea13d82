#include "daemon/server/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace vicinity {
namespace {

const prometheus::Histogram::BucketBoundaries kSeconds = {
    0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10};

prometheus::Labels LabelsOf(ItemKind kind) { return {{"kind", KindName(kind)}}; }

std::vector<prometheus::MetricFamily> CollectState(const Metrics::Snapshot& snapshot) {
  prometheus::Registry registry;
  const auto gauge = [&](const char* name, const char* help) -> auto& {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
  };
  const auto counter = [&](const char* name, const char* help, uint64_t value) {
    prometheus::BuildCounter().Name(name).Help(help).Register(registry).Add({}).Increment(
        static_cast<double>(value));
  };
  const v1::GetStatusResponse& status = snapshot.status;
  gauge("vicinity_build_info", "Always 1; the label gives the daemon's version.")
      .Add({{"version", status.version()}})
      .Set(1);
  gauge("vicinity_clients", "Connected clients.").Add({}).Set(status.clients_size());
  gauge("vicinity_cache_bytes", "Size of the shared payload cache.").Add({}).Set(status.cache_bytes());
  gauge("vicinity_cache_capacity_bytes", "Limit of the shared payload cache.")
      .Add({})
      .Set(status.cache_capacity_bytes());
  gauge("vicinity_batch_cache_bytes", "Size of the cache of baked batches.")
      .Add({})
      .Set(status.batch_cache_bytes());
  counter("vicinity_batches_baked_total", "Batches of instances that were baked.", status.batches_baked());
  gauge("vicinity_objects_in_memory", "Objects that the daemon has paged in.")
      .Add({})
      .Set(status.objects_in_memory());
  gauge("vicinity_chunks_in_memory", "The chunks that those are in.").Add({}).Set(status.chunks_in_memory());
  gauge("process_resident_memory_bytes", "The daemon's resident set.").Add({}).Set(status.memory_bytes());
  counter("vicinity_cache_hits_total", "Payloads served from the cache.", snapshot.cache_hits);
  counter("vicinity_cache_misses_total", "Payloads that had to be read from the store.",
          snapshot.cache_misses);

  auto& viewers = gauge("vicinity_viewers", "Viewers of all clients.").Add({});
  auto& queued = gauge("vicinity_queued_items", "Claimed items still to be looked up or sent.").Add({});
  auto& over_budget =
      gauge("vicinity_over_budget_clients", "Clients that want more than their pools hold.").Add({});
  auto& prefetching =
      gauge("vicinity_prefetching_clients", "Clients whose world is still being read into RAM.").Add({});
  auto& items = gauge("vicinity_resident_items", "Items resident in clients, each of which uses one slot.");
  auto& bytes = gauge("vicinity_resident_bytes", "Decoded size of the items resident in clients.");
  auto& slots = gauge("vicinity_pool_slots", "Slots in the pools of all clients.");
  auto& fullest = gauge("vicinity_pool_max_use_ratio", "Share of slots in use in the fullest pool.");
  for (const ItemKind kind : kItemKinds) {
    for (auto* family : {&items, &bytes, &slots, &fullest}) family->Add(LabelsOf(kind));
  }
  for (const v1::ClientStatus& client : status.clients()) {
    viewers.Increment(client.viewers_size());
    prefetching.Increment(client.prefetching() ? 1 : 0);
    queued.Increment(client.queued());
    over_budget.Increment(client.unplaced() > 0 ? 1 : 0);
    for (const v1::PoolStatus& pool : client.pools()) {
      const prometheus::Labels labels = LabelsOf(static_cast<ItemKind>(pool.kind()));
      items.Add(labels).Increment(pool.resident_items());
      bytes.Add(labels).Increment(pool.resident_bytes());
      slots.Add(labels).Increment(pool.slots());
      prometheus::Gauge& use = fullest.Add(labels);
      use.Set(std::max(use.Value(), static_cast<double>(pool.resident_items()) / std::max(1U, pool.slots())));
    }
  }
  return registry.Collect();
}

}  // namespace

class Metrics::Collector final : public prometheus::Collectable {
 public:
  explicit Collector(std::function<Snapshot()> take) : take_snapshot(std::move(take)) {
    auto& failure_family = prometheus::BuildCounter()
                               .Name("vicinity_item_failures_total")
                               .Help("Wanted items that could not be loaded.")
                               .Register(registry);
    auto& arrival_family = prometheus::BuildHistogram()
                               .Name("vicinity_need_to_resident_seconds")
                               .Help("Time from an item being wanted to its last byte being sent.")
                               .Register(registry);
    for (const ItemKind kind : kItemKinds) {
      failures[static_cast<size_t>(kind)] = &failure_family.Add(LabelsOf(kind));
      arrivals[static_cast<size_t>(kind)] = &arrival_family.Add(LabelsOf(kind), kSeconds);
    }
  }

  std::vector<prometheus::MetricFamily> Collect() const override {
    std::vector<prometheus::MetricFamily> families = CollectState(take_snapshot());
    for (prometheus::MetricFamily& family : registry.Collect()) families.push_back(std::move(family));
    return families;
  }

  const std::function<Snapshot()> take_snapshot;
  prometheus::Registry registry;
  prometheus::Counter& sent = prometheus::BuildCounter()
                                  .Name("vicinity_sent_bytes_total")
                                  .Help("Bytes of payloads, objects and moves sent to clients.")
                                  .Register(registry)
                                  .Add({});
  prometheus::Counter& wasted = prometheus::BuildCounter()
                                    .Name("vicinity_wasted_bytes_total")
                                    .Help("Payload bytes sent for loads that no game saw.")
                                    .Register(registry)
                                    .Add({});
  prometheus::Counter& moves = prometheus::BuildCounter()
                                   .Name("vicinity_sent_moves_total")
                                   .Help("Moves of objects sent to clients.")
                                   .Register(registry)
                                   .Add({});
  prometheus::Histogram& lag = prometheus::BuildHistogram()
                                   .Name("vicinity_loop_lag_seconds")
                                   .Help("Time that work waited for the daemon's loop.")
                                   .Register(registry)
                                   .Add({}, kSeconds);
  prometheus::Histogram& edits = prometheus::BuildHistogram()
                                     .Name("vicinity_edit_seconds")
                                     .Help("Time from an edit's arrival until it was durable.")
                                     .Register(registry)
                                     .Add({}, kSeconds);
  prometheus::Counter& failed_edits = prometheus::BuildCounter()
                                          .Name("vicinity_edit_failures_total")
                                          .Help("Edits that were refused, or could not be stored.")
                                          .Register(registry)
                                          .Add({});
  std::array<prometheus::Counter*, kKindCount> failures{};
  std::array<prometheus::Histogram*, kKindCount> arrivals{};
  prometheus::Exposer* exposer = nullptr;
};

Metrics::Metrics(std::function<Snapshot()> take_snapshot)
    : collector_(std::make_shared<Collector>(std::move(take_snapshot))) {}

Metrics::~Metrics() {
  if (collector_->exposer != nullptr) collector_->exposer->RemoveCollectable(collector_);
}

absl::StatusOr<std::string> Metrics::Serve(const std::string& address) {
  const std::string numeric = absl::StrReplaceAll(address, {{"localhost", "127.0.0.1"}});
  try {
    collector_->exposer = new prometheus::Exposer(numeric, 2);
  } catch (const std::exception&) {
    return absl::UnavailableError(
        absl::StrCat("Cannot serve metrics on ", address,
                     ": the port is in use, or this is not an address of this machine."));
  }
  collector_->exposer->RegisterCollectable(collector_);
  return absl::StrCat("http://", numeric.substr(0, numeric.rfind(':')), ":",
                      collector_->exposer->GetListeningPorts().front(), "/metrics");
}

std::string Metrics::Render() const { return prometheus::TextSerializer().Serialize(collector_->Collect()); }

void Metrics::CountSent(uint64_t bytes) { collector_->sent.Increment(static_cast<double>(bytes)); }

void Metrics::CountWasted(uint64_t bytes) { collector_->wasted.Increment(static_cast<double>(bytes)); }

void Metrics::CountMoves(uint64_t count) { collector_->moves.Increment(static_cast<double>(count)); }

void Metrics::CountFailure(ItemKind kind) { collector_->failures[static_cast<size_t>(kind)]->Increment(); }

void Metrics::ObserveArrival(ItemKind kind, std::chrono::duration<double> wait) {
  collector_->arrivals[static_cast<size_t>(kind)]->Observe(wait.count());
}

void Metrics::ObserveEdit(bool applied, std::chrono::duration<double> time) {
  applied ? collector_->edits.Observe(time.count()) : collector_->failed_edits.Increment();
}

void Metrics::ObserveLoopLag(std::chrono::duration<double> lag) { collector_->lag.Observe(lag.count()); }

}  // namespace vicinity
