#pragma once

#include <memory>
#include <optional>

#include "daemon/feeds/object_feed.h"
#include "daemon/stream/client_stream.h"
#include "tests/daemon/sim/dice.h"
#include "tests/daemon/sim/model_client.h"
#include "tests/daemon/sim/object_model.h"

namespace vicinity::test {

// A real space and real pipelines between a model world of objects and model clients, on a simulated clock.
// Pages come late, and a stream is stepped only when the daemon would have cause to.
class ObjectSimulation final : public Source, public Dice {
 public:
  static constexpr double kRequiredRadius = 16;

  struct Client {
    explicit Client(const ModelWorld& world) : model(world) {}

    ModelClient model;
    std::map<ViewerId, ModelViewer> viewers;
    std::set<ItemKey> claims;
    Room pool = {100000, UINT64_MAX};
    uint32_t credit = 0;
    bool due = true;
    std::unique_ptr<ObjectFeed> feed;
    std::unique_ptr<ClientStream> stream;
  };

  explicit ObjectSimulation(uint64_t seed, int clients = 1);

  // There are no regions, so both fail the test.
  void Describe(Ticket ticket, std::vector<ItemKey> keys) override;
  void Read(Ticket ticket, const ItemKey& key, std::vector<ContentHash> hashes) override;

  // Unless `quiet`, these tell the space.
  void Put(const ItemKey& key, const Pose& pose, ObjectBody body = {});
  void Move(const ItemKey& key, const Pose& pose);
  void Delete(const ItemKey& key);

  // Each makes the viewer if need be.
  void Place(Client& client, ViewerId id, const glm::dvec3& position, double zoom = 1);
  void SetRules(Client& client, ViewerId id, const std::vector<ObjectRule>& rules);
  // Viewer 0 is the client.
  void Claim(Client& client, ViewerId id, const ItemKey& key, bool claimed);
  void RemoveViewer(Client& client, ViewerId id);
  void SetLimits(Client& client, const Room& pool, uint32_t credit);
  void Reconnect(Client& client);

  void Tick();
  void Settle();
  // Lets time pass, with everything settled in between.
  void Wait(std::chrono::milliseconds time);

  // Of settled clients. If `exact`, one thing has changed since the last check, so hysteresis has one
  // outcome.
  void CheckAgainstModel(bool exact);
  // While the objects are at rest: a viewer that is ready has all that it requires.
  void CheckReadiness(const Client& client) const;

  Client& client(size_t index = 0) { return *clients_[index]; }
  const std::map<ItemKey, ObjectState>& objects() const { return objects_; }
  ObjectSpace& space() { return *space_; }

  bool quiet = false;
  std::chrono::milliseconds page_out{50};
  absl::Status tile_error;  // What reading any tile fails with.
  size_t pages_read = 0;

 private:
  void Tell(const ObjectState& state);
  Page ReadPage(const PageRequest& request) const;
  void Tick(Client& client);
  bool Busy() const;
  void Check(Client& client, bool exact);
  // Those of `roots` that can be loaded, and all that they need.
  std::set<ItemKey> ClosureOf(const std::set<ItemKey>& roots) const;

  Time now_ = Time() + std::chrono::hours(1);
  ModelWorld world_;
  std::map<ItemKey, ObjectState> objects_;
  bool request_due_ = false;
  std::optional<Page> page_;
  std::shared_ptr<ObjectSpace> space_ = std::make_shared<ObjectSpace>([this] { request_due_ = true; });
  std::vector<std::unique_ptr<Client>> clients_;
};

}  // namespace vicinity::test
