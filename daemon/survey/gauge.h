#pragma once

#include <memory>
#include <vector>

#include "daemon/feeds/area_feed.h"
#include "daemon/interest/batch_policy.h"
#include "daemon/stream/client_stream.h"
#include "daemon/survey/item_graph.h"
#include "daemon/survey/subject.h"
#include "daemon/world/batch_cache.h"

namespace vicinity::survey {

// What a game asks for. It must be valid for the world.
struct Setup {
  Viewer viewer;
  std::vector<uint32_t> layers;
  AssetFilter filter;
};

struct Reading {
  // By a viewer that comes to rest there, holding nothing.
  Rooms on_arrival;
  // By one that also has all that its hysteresis bands let it keep. No route there brings more.
  Rooms with_hysteresis;
};

// Says what a viewer holds at a place. It runs the policies that a client's stream runs, on the same
// descriptions, but with unlimited pools, no payloads, and every lookup answered on the spot. One thread.
class Gauge {
 public:
  // `subject` and `pace` must outlive it.
  Gauge(const Subject& subject, Setup setup, Pace& pace);

  absl::StatusOr<Reading> Measure(const glm::dvec3& position);
  const ItemGraph& items() const { return items_; }

 private:
  class NoSource final : public Source {
    void Describe(Ticket /*ticket*/, std::vector<ItemKey> /*keys*/) override {}
    void Read(Ticket /*ticket*/, const ItemKey& /*key*/, std::vector<ContentHash> /*hashes*/) override {}
  };

  // What a new viewer has after being each of these in turn, by its claims of at least that strength.
  Rooms Hold(std::initializer_list<Viewer> stages, Strength least);
  Sighting Describe(const ItemKey& key);
  Lookup DescribeRegion(const RegionId& id);
  Lookup DescribeBatch(const BatchId& id);
  // Returns whether there were any to read.
  bool ReadPages();

  const Subject& subject_;
  const Setup setup_;
  Pace& pace_;
  ItemGraph items_{[this](const ItemKey& key) { return Describe(key); }};
  // It keeps nothing. The daemon's own would lose the batches of running games.
  BatchCache baker_;
  BatchPolicy batches_;
  ObjectFeed objects_;
  AreaFeed areas_;
  // The feeds report to a stream. This one has no viewers and is never stepped.
  NoSource no_source_;
  ClientStream idle_stream_{{}, no_source_};
  std::vector<Policy> policies_;
  std::vector<ItemKey> followed_;
  Time clock_;
};

}  // namespace vicinity::survey
