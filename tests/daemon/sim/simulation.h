#pragma once

#include <map>
#include <memory>

#include "daemon/stream/client_stream.h"
#include "tests/daemon/sim/dice.h"
#include "tests/daemon/sim/model_client.h"

namespace vicinity::test {

// The real pipeline between a model world and a model client, on a simulated clock. Reads are answered late
// and out of order, and the wire and the client's releases lag, all as the seed decides.
class Simulation final : public Source, public Dice {
 public:
  static constexpr Room kAmple = {100000, UINT64_MAX};

  // The terrain has every region. All pools start ample.
  Simulation(const Grid& grid, uint64_t seed);

  void Describe(Ticket ticket, std::vector<ItemKey> keys) override;
  void Read(Ticket ticket, const ItemKey& key, std::vector<ContentHash> hashes) override;

  void SetViewer(ViewerId id, const Viewer& viewer);
  void RemoveViewer(ViewerId id);
  void SetPool(ItemKind kind, const Room& capacity);
  void SetStreaming(StreamingState state);
  // Changes the world, and tells the stream.
  void Put(const ItemKey& key, uint64_t bytes, std::vector<ItemKey> dependencies = {},
           std::vector<ItemKey> replaces = {});
  void Delete(const ItemKey& key);
  // A new daemon takes over, at whatever point the old one had reached.
  void Reconnect();

  // Lets a little of everything happen.
  void Tick();
  // Ticks until nothing is under way. Fails the test if that never comes.
  void Settle();
  // Compares a settled client with the brute-force model.
  void CheckAgainstModel();
  // Returns the client's log since the last call.
  std::vector<std::string> TakeLog() { return std::exchange(client.log, {}); }

  ClientStream& stream() { return *stream_; }
  const std::map<ViewerId, Viewer>& viewers() const { return viewers_; }
  size_t unanswered() const { return answers_.size(); }

  ModelWorld world;
  ModelClient client{world};
  bool client_releases = true;
  bool bakes = false;  // Some lookups are answered apart from their batch.
  size_t keys_looked_up = 0;

 private:
  // Returns whether it emitted anything.
  bool Step();

  Time now_;
  std::unique_ptr<ClientStream> stream_;
  std::vector<std::function<void()>> answers_;
  std::map<ViewerId, Viewer> viewers_;
  Rooms pools_;
  StreamingState streaming_ = StreamingState::kOn;
  uint64_t command_ = 0;
};

}  // namespace vicinity::test
