#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "absl/status/status.h"
#include "sdk/src/mailbox.h"

namespace vicinity::sdk {

// The game's viewers: their handles, their seats in the requests, their rules and claims, and their bounds.
// Game thread only.
class Viewers {
 public:
  // Makes `count` empty seats.
  Viewers(Requests& requests, uint32_t count, const Reach& reach, std::pmr::memory_resource* memory);

  // The seat that Add() would use: a free one, with this reach if there is one, else a new one past the last.
  uint32_t ChooseSeat(const Reach& reach) const;
  vic_viewer Add(uint32_t seat, const std::string& name, const Reach& reach);

  // These need a valid handle; for a claim, the all-zero one is the client itself.
  void Remove(vic_viewer viewer);
  void SetRules(vic_viewer viewer, std::vector<ObjectRule> rules);
  absl::Status SetClaim(vic_viewer viewer, const ItemKey& key, bool claimed);

  // The rest is frame-safe, and all but Valid() need a valid handle.
  bool Valid(vic_viewer viewer) const;
  const Seat& SeatOf(vic_viewer viewer) const { return requests_.seats[viewer.index]; }
  void SetReach(vic_viewer viewer, const Reach& reach);
  // Without `object`, ends it.
  absl::Status Follow(vic_viewer viewer, const std::optional<ItemKey>& object);
  // Each has a viewer and the object that it follows.
  const Wishes& following() const { return following_; }
  // A wish of the client's. If it is `awaited`, no viewer is ready before its answer.
  void Send(Wishes wish, bool awaited);
  void SetZoom(vic_viewer viewer, double zoom);
  // Returns whether anything changed.
  bool Move(vic_viewer viewer, const glm::dvec3& position, const glm::dvec3& velocity);
  uint32_t count() const { return count_; }

  void SetBounds(uint64_t id, const Box& bounds, uint64_t command);
  void VoidBounds();
  // Empty while they are older than its rules or a claim that it waits for.
  Box BoundsOf(vic_viewer viewer) const;

  void CheckAll();
  // The next viewer whose readiness may differ from what the game was last told.
  std::optional<vic_viewer> NextToCheck();
  bool checks_due() const { return !to_check_.empty(); }
  // Returns whether that is news.
  bool Tell(vic_viewer viewer, bool ready) {
    return std::exchange(states_[viewer.index].told_ready, ready) != ready;
  }

 private:
  struct State {
    uint32_t generation = 0;
    bool live = false;
    Box bounds;
    uint64_t bounds_command = 0;
    uint64_t needs_command = 0;  // The one with its latest rules or claim.
    Rules rules;
    bool told_ready = false;
    bool queued = false;
  };

  using Claims = std::pmr::unordered_set<ItemKey, absl::Hash<ItemKey>>;

  void Changed(uint32_t seat);
  void Check(uint32_t seat);
  bool Followed(const ItemKey& object) const;
  // Does not allocate.
  void Unfollow(vic_viewer viewer);

  Requests& requests_;
  std::pmr::vector<State> states_;
  std::pmr::vector<uint32_t> to_check_;
  uint32_t count_ = 0;
  std::pmr::unordered_map<uint64_t, Claims> claims_;  // By viewer id.
  size_t claim_count_ = 0;
  Wishes following_;
  uint64_t all_need_command_ = 0;  // The one with the client's own latest claim.
};

}  // namespace vicinity::sdk
