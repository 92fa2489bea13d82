#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "daemon/server/loop.h"
#include "daemon/store/payload_cache.h"
#include "daemon/stream/client_stream.h"
#include "daemon/world/terrain.h"

namespace vicinity {

// How one client sees the world.
struct WorldView {
  std::shared_ptr<const StoredTerrain> terrain;  // Null if there is none.
  std::vector<uint32_t> layers;
  bool unencoded = false;
};

// A ClientStream, fed from the world on worker threads. This is where each kind's policy and lookup are
// plugged in. Loop thread only. Answers that arrive after it is destroyed are dropped.
class WorldSource final : public Source, public std::enable_shared_from_this<WorldSource> {
 public:
  // `on_answer` runs each time the stream has been given an answer, and so has cause to step.
  WorldSource(WorldView view, Loop& loop, PayloadCache& cache, std::function<void()> on_answer);

  void Describe(Ticket ticket, std::vector<ItemKey> keys) override;
  void Read(Ticket ticket, std::vector<ContentHash> hashes) override;

  ClientStream& stream() { return stream_; }
  const WorldView& view() const { return *view_; }
  bool busy() const { return unanswered_ > 0; }

 private:
  template <typename Result>
  void Answer(std::function<Result()> work, std::function<void(ClientStream&, Result)> deliver);

  const std::shared_ptr<const WorldView> view_;
  Loop& loop_;
  PayloadCache& cache_;
  const std::function<void()> on_answer_;
  ClientStream stream_;
  size_t unanswered_ = 0;
};

}  // namespace vicinity
