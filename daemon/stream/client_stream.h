#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "daemon/stream/audience.h"
#include "daemon/stream/budget.h"
#include "daemon/stream/holdings.h"
#include "daemon/stream/ledger.h"
#include "daemon/stream/mover.h"
#include "daemon/stream/root_queue.h"
#include "daemon/stream/sender.h"
#include "daemon/stream/viewer_set.h"

namespace vicinity {

enum class StreamingState : uint8_t { kOn, kOff, kPaused };

inline constexpr uint32_t kDefaultConcurrentLoads = 8;

// The pipeline for one client: viewers -> ledger -> budget -> sender -> holdings. It knows no kind by name,
// does no I/O and reads no clock. Loop thread only.
//
// Every method but Step() only takes note. The owner steps when the transport can take another message, so a
// client that does not read costs nothing more, and its queue stays here, where it can still be reordered or
// dropped.
class ClientStream {
 public:
  // `source` and `feed` must outlive it. Without a feed, no item is light.
  ClientStream(std::vector<Policy> policies, Source& source, Feed* feed = nullptr);

  // ---- From the client

  // What it brings from an earlier connection. Before the first Step() only.
  void Resume(std::span<const std::pair<ItemKey, Held>> held, const Rooms& retiring);
  void ResumeHolders(const ItemKey& key, std::span<const ViewerId> viewers) {
    audience_.Resume(key, viewers);
  }
  void SetViewer(ViewerId id, Viewer viewer) { viewers_.Set(id, std::move(viewer)); }
  void RemoveViewer(ViewerId id) { viewers_.Remove(id); }
  void SetRules(ViewerId id, std::vector<ObjectRule> rules) { viewers_.SetRules(id, std::move(rules)); }
  void SetClaim(ViewerId id, const ItemKey& key, bool claimed) { viewers_.SetClaim(id, key, claimed); }
  void ReportHolders(ItemKind kind) { audience_.Enable(kind); }
  void SetPool(ItemKind kind, const Room& capacity);
  void SetStreaming(StreamingState state);
  void SetConcurrentLoads(uint32_t count) { sender_.SetConcurrentLoads(count); }
  void Release(ItemKind kind, const Room& room) { holdings_.Release(kind, room); }
  Credit& credit() { return sender_.credit(); }
  Credit& light_credit() { return light_credit_; }
  void SetCommand(uint64_t number) { command_ = number; }
  void RenewBounds() { viewers_.RenewBounds(); }

  // ---- From the world

  // One lookup for each key of the request, in its order. An empty one has to be baked, which holds up no
  // other. Returns those of their keys that still matter; each needs a call to Baked().
  std::vector<ItemKey> Described(Ticket ticket, std::span<const std::optional<Lookup>> lookups);
  void Baked(Ticket ticket, const ItemKey& key, const Lookup& lookup);
  // Empty if it no longer matters. Then Baked() takes any answer.
  std::optional<double> UrgencyOfBake(Ticket ticket, const ItemKey& key) const;
  void PayloadsRead(Ticket ticket, absl::StatusOr<std::vector<Payload>> payloads);
  // The item was changed, created or deleted.
  void Invalidate(const ItemKey& key);
  // Items of this kind may have been created or mended.
  void InvalidateMissing(ItemKind kind) { ledger_.InvalidateMissing(kind); }
  // Only the pose of a light item has changed. Its track lasts for as long as the feed follows it.
  void Moved(Track& track, const Pose& pose);
  Track& TrackOf(const ItemKey& key) { return ledger_.TrackOf(key); }
  // `wake` says that an interest has news, and a step is due.
  void SetWake(std::function<void()> wake) { viewers_.SetWake(std::move(wake)); }

  // Acts on all of the above, and emits about `budget_bytes` of payloads at most. If it emits anything, step
  // again. What `conclude` emits comes before the progress.
  void Step(Time now, size_t budget_bytes, Output& output, absl::FunctionRef<void()> conclude = [] {});
  // When to step even if nothing else happens.
  std::optional<Time> NextStep() const;

  // Whether the feed or an interest waits for a read.
  bool WorldPending() const;
  bool IsComplete(const ItemKey& key) const { return holdings_.IsComplete(key); }
  // As it was last looked up. Null if it is absent or has failed, and empty if that is not known.
  std::optional<DescriptionPtr> Known(const ItemKey& key) const;
  // Whether what the client brought has yet to be claimed or let go.
  bool resuming() const { return resuming_; }
  // Why an item that is claimed directly cannot be loaded; OK if nothing is known to prevent it.
  absl::Status FailureOf(const ItemKey& key) const;
  // Whether the claim on some item of this kind leads to that one.
  bool NeededBy(ItemKind kind, const ItemKey& key) const;
  const ViewerSet& viewers() const { return viewers_; }
  const Ledger& ledger() const { return ledger_; }
  const Budget& budget() const { return budget_; }
  const Sender& sender() const { return sender_; }
  const Holdings& holdings() const { return holdings_; }
  bool paused() const { return paused_; }
  bool Baking(const ItemKey& key) const { return bakes_.contains(key); }
  const Rooms& capacity() const { return capacity_; }
  const Rooms& resident() const { return holdings_.resident(); }
  // As last reported.
  Progress progress() const { return reported_.value_or(Progress{}); }

 private:
  // Whether what the client brought must wait until the interests know if they want it.
  bool ResumeWaits();

  void SendMoves(Time now, size_t budget_bytes, Output& output);
  void Replan(Time now, Output& output);
  void FetchAhead(std::span<Root* const> roots) const;
  void Route(Root& root, bool incumbent, Time now, Output& output);
  void RequestLookups();
  void TakeLookup(const ItemKey& key, Ticket ticket, const Lookup& lookup, Ticket cohort);
  // Returns whether it invalidated anything.
  bool ReleaseChanges();
  bool DependentsUpdating(const Entry& entry) const;
  void Sweep(Output& output);
  void EvictOldRevisions(Output& output);
  void NoteArrivals(Time now, Output& output);
  void ReportProgress(Output& output);

  Source& source_;
  Feed* const feed_;
  Rooms capacity_;
  Credit light_credit_;
  Holdings holdings_{[this](const ItemKey& key, Output& output) {
    ledger_.NoteUnload(key);
    audience_.Expel(key, output);
  }};
  Ledger ledger_{holdings_, feed_};
  Budget budget_{capacity_, holdings_};
  Sender sender_{capacity_, ledger_, holdings_, source_, light_credit_};
  Mover mover_{ledger_, holdings_, light_credit_};
  Audience audience_{ledger_, holdings_, light_credit_};
  ViewerSet viewers_;

  RootQueue<ByUrgency> unresolved_;
  absl::flat_hash_map<Ticket, std::vector<ItemKey>> lookups_;
  Ticket last_lookup_ = 0;
  absl::flat_hash_map<ItemKey, Ticket> bakes_;
  absl::btree_set<ItemKey> changed_;  // See ReleaseChanges().

  bool paused_ = false;
  bool resuming_ = false;
  bool plan_due_ = false;
  bool resumed_light_ = false;
  bool moves_first_ = false;  // Who gets an odd credit.
  // Items have moved while some lack a place. They are ranked again, but not before `rerank_at_`.
  bool rerank_due_ = false;
  Time rerank_at_;
  uint64_t command_ = 0;
  std::optional<Progress> reported_;
};

}  // namespace vicinity
