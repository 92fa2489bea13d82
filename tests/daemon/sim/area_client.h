#pragma once

#include <deque>
#include <map>
#include <set>

#include "daemon/stream/item.h"

namespace vicinity::test {

// A client of areas, their objects, stand-ins and assets. It fails the test if any op breaks a promise.
class AreaModelClient final : public Output {
 public:
  void Begin(Ticket ticket, const ItemKey& key, const Description& description, const Pose* pose) override;
  void Move(const ItemKey& key, const Pose& pose) override;
  void Holder(ViewerId viewer, const ItemKey& key, bool enters) override;
  void Fragment(Ticket /*ticket*/, uint32_t /*part*/, const Payload& /*payload*/) override { ++ops; }
  void Together(uint32_t /*count*/) override {}
  void Finish(Ticket ticket, bool is_shown) override;
  void Cancel(Ticket ticket, uint64_t wasted_bytes) override;
  void Unload(const ItemKey& key) override;
  void Show(std::span<const ItemKey> show, std::span<const ItemKey> hide) override;
  void Fail(const ItemKey& key, const absl::Status& status) override { failures[key] = status; }
  void Bounds(ViewerId viewer, const Box& box) override { bounds[viewer] = box; }
  void Report(const Progress& report) override { progress = report; }
  void Arrived(ItemKind /*kind*/, std::chrono::duration<double> /*wait*/) override {}

  void Disconnect();
  // Between steps: what is shown is whole, and of an area and its resident stand-in, no more than one is.
  void CheckWhatIsShown() const;

  Rooms limit;
  std::map<ItemKey, DescriptionPtr> resident;
  std::set<ItemKey> shown;
  std::map<ItemKey, Pose> poses;
  std::map<ItemKey, std::set<ViewerId>> holders;
  std::deque<std::pair<ItemKind, Room>> retiring;
  std::map<ViewerId, Box> bounds;
  std::map<ItemKey, absl::Status> failures;
  Progress progress;
  size_t ops = 0;
  size_t swaps = 0;

 private:
  struct Load {
    ItemKey key;
    DescriptionPtr description;
    Room room;
    Pose pose;
  };

  std::map<Ticket, Load> loads_;
  std::set<ItemKey> dropped_;  // Hidden by an op that showed others.
};

}  // namespace vicinity::test
