#include "daemon/server/metrics.h"

#include <prometheus/exposer.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "daemon/monitor/edit_monitor.h"
#include "daemon/monitor/families.h"
#include "daemon/monitor/instruments.h"
#include "daemon/server/daemon_state.h"

namespace vicinity {

class Metrics::Collector final : public prometheus::Collectable {
 public:
  explicit Collector(std::function<DaemonState()> read) : read_state(std::move(read)) {
    auto& sent_family = Counters(registry, "vicinity_sent_items_total", "Loads and updates that were begun.");
    auto& unload_family = Counters(registry, "vicinity_unloads_total", "Unloads sent to clients.");
    auto& failure_family =
        Counters(registry, "vicinity_item_failures_total", "Wanted items that could not be loaded.");
    auto& arrival_family = Histograms(registry, "vicinity_need_to_resident_seconds",
                                      "Time from an item being wanted to its last byte being sent.");
    for (const ItemKind kind : kItemKinds) {
      const prometheus::Labels labels = {{"kind", KindName(kind)}};
      sent_items[static_cast<size_t>(kind)] = &sent_family.Add(labels);
      unloads[static_cast<size_t>(kind)] = &unload_family.Add(labels);
      failures[static_cast<size_t>(kind)] = &failure_family.Add(labels);
      arrivals[static_cast<size_t>(kind)] = &arrival_family.Add(labels, ShortSeconds());
    }
  }

  std::vector<prometheus::MetricFamily> Collect() const override {
    std::vector<prometheus::MetricFamily> families = CollectState(read_state());
    std::ranges::move(registry.Collect(), std::back_inserter(families));
    std::ranges::move(CollectInstruments(), std::back_inserter(families));
    return families;
  }

  const std::function<DaemonState()> read_state;
  prometheus::Registry registry;
  prometheus::Counter& sent =
      Counters(registry, "vicinity_sent_bytes_total", "Bytes of payloads, objects and moves sent to clients.")
          .Add({});
  prometheus::Counter& wasted =
      Counters(registry, "vicinity_wasted_bytes_total", "Payload bytes sent for loads that no game saw.")
          .Add({});
  prometheus::Counter& moves =
      Counters(registry, "vicinity_sent_moves_total", "Moves of objects sent to clients.").Add({});
  prometheus::Histogram& lag =
      Histograms(registry, "vicinity_loop_lag_seconds", "Time that work waited for the daemon's loop.")
          .Add({}, ShortSeconds());
  EditMonitor edits{registry};
  std::array<prometheus::Counter*, kKindCount> sent_items{};
  std::array<prometheus::Counter*, kKindCount> unloads{};
  std::array<prometheus::Counter*, kKindCount> failures{};
  std::array<prometheus::Histogram*, kKindCount> arrivals{};
  prometheus::Exposer* exposer = nullptr;
};

Metrics::Metrics(std::function<DaemonState()> read_state)
    : collector_(std::make_shared<Collector>(std::move(read_state))) {}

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

void Metrics::CountSentItem(ItemKind kind) { collector_->sent_items[static_cast<size_t>(kind)]->Increment(); }

void Metrics::CountUnload(ItemKind kind) { collector_->unloads[static_cast<size_t>(kind)]->Increment(); }

void Metrics::CountFailure(ItemKind kind) { collector_->failures[static_cast<size_t>(kind)]->Increment(); }

void Metrics::ObserveArrival(ItemKind kind, std::chrono::duration<double> wait) {
  collector_->arrivals[static_cast<size_t>(kind)]->Observe(wait.count());
}

void Metrics::ObserveLoopLag(std::chrono::duration<double> lag) { collector_->lag.Observe(lag.count()); }

EditMonitor& Metrics::edits() { return collector_->edits; }

}  // namespace vicinity
