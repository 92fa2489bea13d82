#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "daemon/feeds/area_feed.h"
#include "daemon/feeds/object_feed.h"
#include "daemon/interest/batch_policy.h"
#include "daemon/server/bake_queue.h"
#include "daemon/server/baker.h"
#include "daemon/server/loop.h"
#include "daemon/server/metrics.h"
#include "daemon/server/object_hub.h"
#include "daemon/server/response_writer.h"
#include "daemon/store/payload_cache.h"
#include "daemon/stream/client_stream.h"
#include "daemon/world/batch_cache.h"
#include "daemon/world/world.h"

namespace vicinity {

// What all clients share.
struct Services {
  Loop& loop;
  Baker& baker;
  ObjectHub& objects;
  World& world;
  PayloadCache& cache;
  BatchCache& batches;
  Metrics& metrics;
  bool on_demand = false;
  // A client has come, gone or changed Session::ram_bytes().
  std::function<void()> on_clients_changed;
};

// How one client sees the world. Any thread.
class ClientView {
 public:
  ClientView(std::shared_ptr<const TerrainView> terrain, std::vector<uint32_t> layers, bool unencoded)
      : layers_(std::move(layers)), unencoded_(unencoded), terrain_(std::move(terrain)) {}

  // The latest, which has the same grid and layers as the first. Null if there is none, or the client has
  // gone.
  std::shared_ptr<const TerrainView> terrain() const;
  void SetTerrain(std::shared_ptr<const TerrainView> terrain);
  bool unencoded() const { return unencoded_; }

  // Empty if the answer has to be baked. `view` is a result of terrain().
  std::optional<Lookup> DescribeQuickly(const TerrainView* view, const ItemKey& key) const;
  // Gives up once the client has gone.
  Lookup Describe(const TerrainView& view, const RegionId& id) const;

 private:
  const std::vector<uint32_t> layers_;
  const bool unencoded_;
  mutable std::mutex mutex_;
  std::shared_ptr<const TerrainView> terrain_;
};

// A ClientStream, fed from the world on other threads. This is where each kind's policy and lookup are
// plugged in. Loop thread only. Answers that arrive after it is destroyed are dropped.
class WorldSource final : public Source, public std::enable_shared_from_this<WorldSource> {
 public:
  // `on_answer` runs each time the stream has been given an answer, and so has cause to step.
  WorldSource(std::shared_ptr<ClientView> view, std::shared_ptr<const View> world, const AssetFilter& filter,
              const Services& services, std::function<void()> on_answer);
  ~WorldSource() override;

  void Describe(Ticket ticket, std::vector<ItemKey> keys) override;
  void Read(Ticket ticket, const ItemKey& key, std::vector<ContentHash> hashes) override;
  // As ClientStream::Resume().
  void Resume(std::span<const std::pair<ItemKey, Held>> held, const Rooms& retiring);
  // The change must list its regions.
  void Update(const ViewChange& change);

  // Steps the stream, and sees to it that `on_answer` runs when time alone calls for another step.
  void Step(size_t budget_bytes, ResponseWriter& output);

  ClientStream& stream() { return stream_; }
  bool has_objects() const { return feed_.space().has_objects() || has_areas(); }
  bool has_areas() const { return !areas_.view().empty(); }
  bool has_models() const { return !population_->empty(); }
  AreaFeed& areas() { return areas_; }
  std::shared_ptr<const ClientView> view() const { return view_; }
  // Those that are not yet with the baker.
  size_t batches_to_bake() const { return batch_queue_.size(); }
  bool busy() const { return unanswered_ > 0 || wake_posted_ || stream_.WorldPending(); }

 private:
  // Two tasks: the first does `work` on any thread, and the second must follow it on the loop.
  template <typename Result>
  std::pair<Loop::Task, Loop::Task> Ask(std::function<Result()> work,
                                        std::function<void(WorldSource&, Result)> deliver);
  void Bake(Ticket ticket, const ItemKey& key, const std::shared_ptr<const TerrainView>& terrain);

  // Keeps the baker supplied from `batch_queue_`.
  void BakeBatches();
  void TakeBatch(Ticket ticket, const ItemKey& key, const Lookup& lookup);
  std::optional<Box> BoundsOfBatch(const ItemKey& key) const;
  void RunOnBaker(std::pair<Loop::Task, Loop::Task> tasks);
  // Has `on_answer` run once the loop is done with what it has now.
  void Wake();

  const std::shared_ptr<ClientView> view_;
  const Services& services_;
  const std::function<void()> on_answer_;
  bool wake_posted_ = false;
  Time alarm_ = Time::max();
  std::shared_ptr<const View> world_;
  const std::shared_ptr<const Population> population_;
  BakeQueue batch_queue_;
  size_t batches_baking_ = 0;
  bool told_of_damage_ = false;
  BatchPolicy batches_;
  ObjectFeed feed_;
  AreaFeed areas_;
  ClientStream stream_;
  size_t unanswered_ = 0;
  std::optional<std::vector<AreaStatus>> pending_;  // As last sent.
};

}  // namespace vicinity
