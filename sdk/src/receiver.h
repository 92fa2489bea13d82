#pragma once

#include <bitset>
#include <list>
#include <map>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "sdk/src/courier.h"
#include "sdk/src/item_receiver.h"
#include "sdk/src/slot_pool.h"
#include "vicinity/v1/stream.pb.h"

namespace vicinity::sdk {

// Turns the daemon's ops into filled slots and notices. Several responses can be decoded at once, because
// each goes through three steps:
//   Prepare()  in the order received: takes slots and buffers, and finds each fragment's place;
//   Decode()   on any thread, without the lock that the caller holds for everything else;
//   Deliver()  in the order received: tells the game.
// It passes what concerns other kinds to an ItemReceiver, in the last step.
// After an error, deliver nothing more until Disconnect().
class Receiver {
 private:
  struct Load;

 public:
  // What one response comes to. It points into the response.
  struct Work {
    struct Strip {
      std::string_view encoded;
      Layout::Part part;
      std::byte* buffer;
    };
    struct Step {
      const v1::Op* op;
      Load* load = nullptr;  // Null unless the op ends a load or a stay of a region.
    };

    explicit Work(std::pmr::memory_resource* memory) : strips(memory), steps(memory), scratch(memory) {}

    std::pmr::vector<Strip> strips;
    std::pmr::vector<Step> steps;
    std::pmr::vector<std::byte> scratch;
  };

  Receiver(const Host& host, Courier& courier, SlotPool& pool, ItemReceiver& items);
  ~Receiver();

  // A Welcome changes what later ops mean, so it must be delivered before the next response is prepared.
  absl::Status Prepare(const v1::StreamResponse& response, Work& work);
  static absl::Status Decode(Work& work);
  // Passes a Welcome or a Progress, which are about the connection, to `other`.
  absl::Status Deliver(const Work& work, absl::FunctionRef<absl::Status(const v1::Op&)> other);

  // Gives up the loads that were not delivered. No response may be between the steps.
  void Disconnect();
  // The same, and takes on the terrain of a Welcome, which may be null. Unloads the regions that it has no
  // place for, or lays out differently.
  void Restart(std::shared_ptr<const Layout> layout);
  // Frees what the notices retired.
  void Collect(const Notices& returned);

  const Layout* layout() const { return layout_.get(); }
  // In id order.
  void ForEachResident(absl::FunctionRef<void(const RegionData&, std::string_view parts)> visit) const;
  size_t resident() const { return resident_.size(); }
  uint64_t TakeDroppedBytes() { return std::exchange(dropped_bytes_, 0); }

 private:
  static constexpr size_t kMaxParts = VIC_MAX_LAYERS * (kMaxRegionSize / kStripRows);

  struct Load : RegionData {
    enum class State : uint8_t { kLoading, kResident, kRetiring };

    explicit Load(std::pmr::memory_resource* memory) : parts(memory) {}

    std::pmr::list<Load>::iterator self;
    State state = State::kLoading;
    SlotPool::Buffer memory_block;
    std::pmr::string parts;
    bool is_update = false;
    Load* previous = nullptr;  // For an update, until it is delivered.
    bool being_updated = false;
    std::bitset<kMaxParts> changed;
    std::bitset<kMaxParts> awaited;
    uint64_t received_bytes = 0;
    Courier::Receipt receipt;
  };

  absl::Status Begin(const v1::Begin& begin);
  absl::Status Fragment(const v1::Fragment& fragment, Work& work);
  // Null if the ticket is no region's.
  absl::StatusOr<Load*> EndLoad(uint64_t ticket, bool finished);
  absl::StatusOr<Load*> TakeResident(const v1::ItemKey& key);

  void DeliverLoad(Load& load, bool with_next);
  void DeliverUnload(Load& load);
  void Free(Load& load, bool with_slot);

  const Host& host_;
  Courier& courier_;
  SlotPool& pool_;
  ItemReceiver& items_;
  std::shared_ptr<const Layout> layout_;
  bool terrain_known_ = false;
  std::pmr::list<Load> loads_;  // In every state.
  // As of the last op prepared.
  std::pmr::unordered_map<uint64_t, Load*> under_way_;
  std::pmr::map<RegionId, Load*> resident_;
  uint64_t dropped_bytes_ = 0;
};

}  // namespace vicinity::sdk
