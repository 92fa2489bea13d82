#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "daemon/stream/credit.h"
#include "daemon/stream/holdings.h"
#include "daemon/stream/ledger.h"
#include "daemon/stream/root_queue.h"

namespace vicinity {

// Brings a client's holdings up to its admitted roots: reads payloads and sends them, most urgent first and
// dependencies before dependents. A load starts only when the client has room for it. A light item is sent
// whole at once, and waits for no other. Loop thread only.
class Sender {
 public:
  Sender(const Rooms& capacity, const Ledger& ledger, Holdings& holdings, Source& source,
         Credit& light_credit)
      : capacity_(capacity),
        ledger_(ledger),
        holdings_(holdings),
        source_(source),
        light_credit_(light_credit) {}

  // Queues a root that is admitted and resolved.
  void Add(Root& root);
  void Remove(Root& root) { QueueOf(root).Remove(root); }
  void Rerank();
  void SetConcurrentLoads(size_t count) { concurrent_loads_ = count; }
  Credit& credit() { return credit_; }

  // If the read failed and still matters, returns the item that it was for.
  std::optional<ItemKey> PayloadsRead(Ticket ticket, absl::StatusOr<std::vector<Payload>> payloads);
  // Ends the loads of items that are no longer admitted, or that have a newer revision.
  void CancelStale(Output& output);
  // Shows the groups that have become whole, and starts loads while there is room.
  void StartLoads(Output& output);
  // The same for light items alone, which may add about `budget_bytes` until the next call.
  void StartLight(size_t budget_bytes, Output& output);
  // Sends until `budget_bytes` is used up or nothing is ready. Updates of one cohort that are under way at
  // once finish together.
  void Send(size_t budget_bytes, Output& output);

  // Roots that the client has come to hold in full since the last call.
  std::vector<Root*> TakeDone() { return std::exchange(done_, {}); }
  // The next load lacks room and nothing that is under way will free any: old revisions are in the way.
  bool stuck() const;
  // Whether the entry's revision is being sent, or is due to replace the one that the client holds.
  bool Updating(const Entry& entry) const;
  size_t queued() const { return queue_.size() + light_queue_.size(); }
  bool busy() const { return !loads_.empty(); }
  size_t loading() const { return loads_.size(); }
  bool Loading(const ItemKey& key) const { return std::ranges::count(loads_, key, &Load::key) > 0; }
  // How many come before a queued root.
  size_t Ahead(const Root& root) const { return (root.heavy ? queue_ : light_queue_).Ahead(root); }
  // Whether the root's next load waits for the client to poll.
  bool AwaitsPoll(const Root& root) const { return (root.heavy ? credit_ : light_credit_).left() == 0; }
  bool light_queued() const { return !light_queue_.empty() || light_held_up_; }

 private:
  struct Load {
    Ticket ticket = 0;
    ItemKey key;
    DescriptionPtr description;
    Rank rank;
    Room room;
    Ticket cohort = 0;            // 0 unless it is an update.
    std::vector<uint32_t> parts;  // Those that the client lacks.
    std::optional<std::vector<Payload>> payloads;
    bool begun = false;
    size_t sent_parts = 0;
    uint64_t sent_bytes = 0;

    bool sent() const { return begun && sent_parts == parts.size(); }
  };
  // The last two say which sort of item had no lane, credit or room.
  enum class Outcome : uint8_t { kDone, kWaiting, kFull, kLightFull };

  RootQueue<ByUrgency>& QueueOf(const Root& root) { return root.heavy ? queue_ : light_queue_; }
  void Drain(RootQueue<ByUrgency>& queue, Output& output);
  Outcome Advance(Root& root, bool may_start, Output& output);
  // Completes the group that ends at `end`, if it can be. Returns whether that changed anything.
  bool CompleteGroup(const Root& root, size_t end, Output& output);
  // The members of the held revision's group that no root has a place for.
  std::vector<ItemKey> Leaving(const Entry& entry) const;

  bool Placed(const ItemKey& key) const;
  bool IsCurrent(const Entry& entry) const;
  bool DependenciesAllow(const Entry& entry) const;
  // False if there is no lane or no room.
  bool Start(const Entry& entry, const Rank& rank);
  bool SendLight(const Entry& entry, Output& output);
  // The room that the entry's revision takes on top of what the client holds; empty if the pool lacks it.
  std::optional<Room> RoomFor(const Entry& entry);
  void FinishSent(Output& output);
  void Finish(std::vector<Load>::iterator load, Output& output);

  const Rooms& capacity_;
  const Ledger& ledger_;
  Holdings& holdings_;
  Source& source_;
  size_t concurrent_loads_ = 1;
  Credit credit_;
  Credit& light_credit_;
  size_t light_bytes_left_ = 0;
  RootQueue<ByUrgency> queue_;
  RootQueue<ByUrgency> light_queue_;
  std::vector<Load> loads_;
  std::vector<Root*> done_;
  size_t reads_ = 0;  // Unanswered, those of cancelled loads included.
  Ticket last_ticket_ = 0;
  bool lacks_room_ = false;
  bool light_held_up_ = false;  // Of a root in `queue_`, at the last StartLoads().
};

}  // namespace vicinity
