#pragma once

#include <deque>
#include <optional>

#include "absl/container/btree_set.h"
#include "daemon/stream/credit.h"
#include "daemon/stream/holdings.h"
#include "daemon/stream/ledger.h"

namespace vicinity {

// How often what waits for the clock is looked at again.
inline constexpr std::chrono::milliseconds kRecheckPeriod{100};

// Sends the newest poses of the items that a client holds, longest waiting first. An item waits in line once
// however often it moves. Loop thread only.
class Mover {
 public:
  Mover(Ledger& ledger, Holdings& holdings, Credit& credit)
      : ledger_(ledger), holdings_(holdings), credit_(credit) {}

  // Its pose may differ from the client's.
  void Note(const ItemKey& key);
  // The same, and cheaper. The track must last until the next Send().
  void Note(Track& track, const Pose& pose);
  // Sends up to `most`. Unless `throttled`, no claim has a move interval.
  void Send(Time now, size_t most, bool throttled, Output& output);

  size_t queued() const { return queue_.size() + noted_.size(); }
  // When Send() is due for the moves that their claims let wait.
  std::optional<Time> due() const { return deferred_.empty() ? std::nullopt : std::optional(recheck_at_); }

 private:
  void Enqueue(Entry& entry);
  // Returns whether there was a move to send, and it did not have to wait.
  bool SendOne(const Entry& entry, Time now, bool throttled, Output& output);

  Ledger& ledger_;
  Holdings& holdings_;
  Credit& credit_;
  std::vector<Track*> noted_;  // Behind `queue_`.
  std::deque<ItemKey> queue_;
  absl::btree_set<ItemKey> deferred_;
  Time recheck_at_;
};

}  // namespace vicinity
