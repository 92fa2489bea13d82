#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "daemon/interest/object_interest.h"
#include "daemon/stream/item.h"

namespace vicinity {

class ClientStream;

// Joins one client's stream to the objects of its overlay. It must outlive the stream. Loop thread only.
//
//   ObjectFeed feed(space, grid, wake);
//   ClientStream stream({feed.policy()}, source, &feed);
//   feed.Attach(stream);
class ObjectFeed final : public Feed, private ObjectListener {
 public:
  // `wake` says that the stream is due a step. It must not take it at once.
  ObjectFeed(std::shared_ptr<ObjectSpace> space, const std::optional<Grid>& grid, std::function<void()> wake);
  ObjectFeed(const ObjectFeed&) = delete;
  ObjectFeed& operator=(const ObjectFeed&) = delete;
  ~ObjectFeed() override;

  Policy policy() const { return ObjectRulesPolicy(scope_); }
  // `place` gives the pose in the world of an area's object that has moved.
  using Placer = std::function<Pose(const ObjectNode&)>;
  void Attach(ClientStream& stream, Placer place = [](const ObjectNode& node) { return node.pose; });
  ObjectSpace& space() const { return *space_; }
  // Why chunks could not be read, each cause once, since the last call.
  std::vector<absl::Status> TakeFailures() { return std::exchange(failures_, {}); }

  bool Serves(const ItemKey& key) const override { return key.kind == ItemKind::kObject; }
  std::optional<Sighting> Peek(const ItemKey& key) override;
  void Forget(const ItemKey& key) override;
  void Prefetch(const ItemKey& key) const override {
    PrefetchKey(followed_, key);
    space_->PrefetchNode(key);
  }
  bool Pending() const override { return !awaited_.empty() || (!followed_.empty() && space_->reloading()); }
  void Resume(const ItemKey& key) override { scope_.resumed.insert(key); }
  void EndResume() override { scope_.resumed = {}; }

 private:
  void Changed(const ItemKey& key) override;
  void Moved(const ObjectNode& node, void*& note) override;

  const std::shared_ptr<ObjectSpace> space_;
  ObjectScope scope_;
  const std::function<void()> wake_;
  ClientStream* stream_ = nullptr;
  Placer place_;
  absl::flat_hash_map<ItemKey, const ObjectNode*> followed_;
  absl::flat_hash_set<ItemKey> awaited_;
  std::vector<absl::Status> failures_;
};

}  // namespace vicinity
