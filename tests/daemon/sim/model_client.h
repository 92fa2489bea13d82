#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tests/daemon/sim/model_world.h"

namespace vicinity::test {

// A client at the end of a slow wire. It fails the test if any op breaks a promise at the moment it is
// applied.
class ModelClient final : public Output {
 public:
  explicit ModelClient(const ModelWorld& world) : world_(world) {}

  // These queue on the wire.
  void Begin(Ticket ticket, const ItemKey& key, const Description& description, const Pose* pose) override;
  void Move(const ItemKey& key, const Pose& pose) override;
  void Holder(ViewerId viewer, const ItemKey& key, bool enters) override;
  void Fragment(Ticket ticket, uint32_t part, const Payload& payload) override;
  void Together(uint32_t count) override { largest_together = std::max(largest_together, count); }
  void Finish(Ticket ticket, bool is_shown) override;
  void Cancel(Ticket ticket, uint64_t wasted_bytes) override;
  void Unload(const ItemKey& key) override;
  void Show(std::span<const ItemKey> show, std::span<const ItemKey> hide) override;
  void Fail(const ItemKey& key, const absl::Status& status) override;
  void Bounds(ViewerId viewer, const Box& box) override;
  void Report(const Progress& report) override;
  void Arrived(ItemKind, std::chrono::duration<double> wait) override { waits.push_back(wait.count()); }

  size_t on_wire() const { return wire_.size(); }
  void Apply(size_t count);
  // Loses what is on the wire, and the unfinished loads.
  void Disconnect();
  // Every shown item has all that it depends on, and stands in for nothing that is shown too.
  void CheckWhatIsShown() const;

  // The most that the pools may hold. After they shrink, lower it once the stream has settled.
  Rooms limit;
  std::map<ItemKey, DescriptionPtr> resident;
  std::set<ItemKey> shown;
  std::map<ItemKey, Pose> poses;
  std::map<ItemKey, std::set<ViewerId>> holders;
  std::deque<std::pair<ItemKind, Room>> retiring;
  std::map<ViewerId, Box> bounds;
  std::map<ItemKey, absl::Status> failures;
  Progress progress;
  // As in "load region 0/1/2", "show object 0:1 object 0:2 hide object 0:3".
  std::vector<std::string> log;
  uint32_t largest_together = 0;
  std::vector<double> waits;
  size_t fragments = 0;
  uint32_t unreported_loads = 0;

 private:
  struct Load {
    ItemKey key;
    DescriptionPtr description;
    Room room;
    std::set<uint32_t> awaited;
    Pose pose;
  };

  void CheckRoom(ItemKind kind) const;
  void CheckBounds() const;

  const ModelWorld& world_;
  std::deque<std::function<void()>> wire_;
  std::map<Ticket, Load> loads_;
  // Includes what has been unloaded, so that a cycle is still known as one while it goes.
  std::map<ItemKey, DescriptionPtr> last_held_;
};

}  // namespace vicinity::test
