#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "absl/container/node_hash_map.h"
#include "daemon/interest/interest.h"
#include "daemon/stream/holdings.h"
#include "daemon/stream/item.h"

namespace vicinity {

// The most items that one claim may bring with it, itself included.
inline constexpr size_t kMaxClosure = 65536;
// The most claims that all the viewers of one client may have between them.
inline constexpr size_t kMaxLedgerClaims = size_t{1} << 23;

struct Entry;
struct Root;

// All that a move of an item touches. Tracks lie close together, and entries do not.
struct Track {
  Pose pose;  // The last one noted.
  bool noted = false;
  // The client is known to hold the item's current revision, and `sent` stands in for Held::pose.
  bool direct = false;
  Pose sent;
  ItemKey key;
  Entry* entry = nullptr;
};

// An item that some claim leads to.
struct Entry {
  ItemKey key;
  // The last known one; null if there is none. Only a `fresh` one is ever sent.
  DescriptionPtr description;
  absl::Status error;
  std::unique_ptr<std::string> name;  // If it came with the error.
  bool fresh = false;
  Ticket lookup = 0;  // The request that is under way, if any.
  Ticket cohort = 0;  // Shared by entries that were looked up as of one moment; or 0.
  ItemKey group;      // The least key of its group.
  absl::flat_hash_set<Root*> roots;

  // Whether it comes from the feed. If so, and it is fresh and exists, it has a pose.
  bool light = false;
  bool move_queued = false;  // Mover's.
  const Pose* pose = nullptr;
  Track* track = nullptr;  // Once it has moved.

  // Budget's: the admitted roots among `roots`, and the bytes that the entry was counted with.
  uint32_t admissions = 0;
  uint64_t charged_bytes = 0;
  bool charged_spare = false;  // Room is kept for an update of it.
};

// An item that is claimed directly.
struct Root {
  struct Claim {
    ViewerId viewer;
    const Interest* interest;
    Strength strength;
  };
  struct Member {
    Entry* entry;
    uint32_t group_end;  // As in GroupedKey.
  };
  enum class State : uint8_t {
    kDormant,    // Not wanted; `closure` is empty.
    kResolving,  // Some entry is not fresh.
    kResolved,
    kAbsent,  // The item does not exist, which is no error.
    kFailed,
  };

  bool Wanted() const;
  bool ClaimedBy(ViewerId viewer) const;
  // The best that any claim gives it, field by field.
  Rank CurrentRank() const;
  // For messages.
  std::string Name() const;

  ItemKey key;
  absl::InlinedVector<Claim, 1> claims;  // In viewer order.
  // The item and all it depends on, as far as is known, with dependencies first.
  absl::InlinedVector<Member, 1> closure;
  State state = State::kDormant;
  absl::Status error;
  bool changed = false;

  bool admitted = false;          // Budget's.
  bool failure_reported = false;  // ClientStream's, as is `wanted_since`.
  std::optional<Time> wanted_since;
  Rank queue_rank;     // RootQueue's.
  size_t unsent = 0;   // Sender's: the first member of `closure` that it is not done with.
  bool heavy = false;  // Sender's: it lacked an item that is not light when it was queued.
};

// Counts the claims on each item for one client, including those that come through dependencies. Loop thread
// only.
//
// Changes only mark roots. The owner takes them with TakeChanged() and calls Relink() on each, so a claim
// that is dropped and made again in between costs nothing.
class Ledger {
 public:
  // A new entry starts from the revision that the client holds, if it holds one. `feed` may be null.
  Ledger(Holdings& holdings, Feed* feed) : holdings_(holdings), feed_(feed) {}

  void SetClaim(ViewerId viewer, const Interest& interest, const ItemKey& key, Strength strength);
  // It has passed kMaxLedgerClaims and ignores changes since, so it is of no more use.
  bool overflowed() const { return overflowed_; }
  // Whether `ticket` is the entry's lookup under way.
  bool Awaits(const ItemKey& key, Ticket ticket) const;
  // Ignored unless it is.
  void SetLookup(const ItemKey& key, Ticket ticket, const Lookup& lookup, Ticket cohort = 0);
  // The item fails until it is invalidated or no longer claimed.
  void SetError(const ItemKey& key, const absl::Status& error);
  // The item has changed in the world, and must be looked up again.
  void Invalidate(const ItemKey& key);
  // The same for those of a kind that were absent or have failed.
  void InvalidateMissing(ItemKind kind);
  void MarkChanged(Root& root);

  // In key order.
  std::vector<Root*> TakeChanged();
  // Brings `closure`, `state` and `error` up to date. A root without claims is deleted by the next Collect().
  void Relink(Root& root, bool active);
  void Collect();
  // The light items that the client holds and that have been looked up since the last call.
  std::vector<ItemKey> TakeSighted() { return std::exchange(sighted_, {}); }

  // For an item that has an entry. It lasts as long.
  Track& TrackOf(const ItemKey& key);
  // The client is about to unload the item.
  void NoteUnload(const ItemKey& key);

  void Prefetch(const Root& root) const;
  // Null if there is none.
  const Entry* FindEntry(const ItemKey& key) const;
  Entry* FindEntry(const ItemKey& key);
  const Root* FindRoot(const ItemKey& key) const;
  // In no set order.
  void ForEachEntry(absl::FunctionRef<void(const Entry&)> visit) const {
    for (const auto& [key, entry] : entries_) visit(entry);
  }

 private:
  Entry& EntryFor(const ItemKey& key);
  void MarkChanged(const Entry& entry);
  void EndDirect(const Entry& entry);
  // False if the closure is too large.
  bool BuildClosure(Root& root);

  Holdings& holdings_;
  Feed* const feed_;
  std::pmr::unsynchronized_pool_resource track_memory_;
  std::pmr::polymorphic_allocator<> tracks_{&track_memory_};
  absl::node_hash_map<ItemKey, Entry> entries_;
  absl::node_hash_map<ItemKey, Root> roots_;
  std::vector<Root*> changed_;
  std::vector<ItemKey> maybe_unused_;
  std::vector<ItemKey> sighted_;
  size_t claims_ = 0;
  bool overflowed_ = false;
};

}  // namespace vicinity
