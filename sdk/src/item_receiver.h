#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "sdk/src/command_list.h"
#include "sdk/src/courier.h"
#include "sdk/src/item_pool.h"
#include "sdk/src/key_map.h"

namespace vicinity::sdk {

// The daemon has sent what stream.proto does not allow.
absl::Status Breach(const char* what);

// Turns the daemon's ops about all but regions into changes for the game, and remembers what the game will
// hold once it has polled them. There is little to decode, so all of it happens in the order received. SDK
// threads, one at a time.
class ItemReceiver {
 public:
  ItemReceiver(const Host& host, Courier& courier);

  // For an op about a load or a stay that is no region's, and for the ops that regions do not have.
  // With `with_next`, the game should get what follows in the same poll.
  absl::Status Deliver(const v1::Op& op, bool with_next);
  // Posts the changes so far, as one notice. Call it before posting any other.
  void Flush();
  // Gives up the loads that have not finished.
  void Disconnect();
  // Frees what the notice retired.
  void Collect(const Notice& returned);

  // Fails, and keeps the old pool, if there is no memory. All but that of objects wait until the world has
  // areas.
  absl::Status Resize(ItemKind kind, const ItemPool::Room& capacity);
  // What to tell the daemon.
  const ItemPool::Room& capacity(ItemKind kind) const {
    return Waits(kind) ? wanted_[kind] : pools_[kind].capacity();
  }
  // Gives up high slots that have drained, and tells the game once all have.
  void Trim();
  // Adds what is held, in key order, and what is retiring.
  void AddResume(uint64_t epoch, CommandList& commands);

  ItemPool& pool(ItemKind kind) { return pools_[kind]; }
  bool has_areas() const { return has_areas_; }
  bool has_objects() const { return has_objects_; }

 private:
  struct Resident {
    ItemKey key;
    ItemData* data = nullptr;
    Pose pose;
    uint32_t slot = 0;
    uint32_t holders = 0;
    uint64_t written = 0;  // How many changes there were, up to its last load or update.
    bool shown = false;
  };
  static uint32_t PlaceOf(const Resident& resident) {
    return static_cast<uint32_t>(resident.key.kind) << 24 | resident.slot;
  }

  struct Load {
    ItemData* data = nullptr;
    Pose pose;
    std::optional<uint32_t> slot;  // Unless it is an update.
    uint32_t parts = 0;            // Those that are filled in.
  };

  absl::Status Begin(const v1::Begin& begin);
  absl::Status Fragment(const v1::Fragment& fragment);
  // Fills in the parts before `end` that were not sent, from the resident revision. False if that lacks one.
  bool CopyParts(Load& load, uint32_t end);
  absl::Status Finish(const v1::Finish& finish);
  absl::Status Cancel(uint64_t ticket);
  absl::Status Unload(const ItemKey& key);
  absl::Status Show(const v1::Show& show);
  absl::Status Move(const v1::Moves& moves);
  absl::Status Hold(const v1::Holder& holder);
  void NoteObjects();
  absl::Status NoteAreas();
  void PostPending(const v1::PendingAreas& pending);
  bool Waits(ItemKind kind) const { return kind != ItemKind::kObject && !has_areas_; }

  // Makes Add() free of allocation, so that running out of memory cannot leave an op half done.
  void Reserve(size_t changes);
  ItemChange& Add(uint8_t type, const Resident& resident);
  void SetShown(Resident& resident, bool shown);
  void Free(const Load& load);
  Notices DraftPool(ItemKind kind, uint32_t slot_count);
  void PostPool(Notices draft);

  const Host& host_;
  Courier& courier_;
  ByKind<ItemPool> pools_;
  ByKind<ItemPool::Room> wanted_{};
  HashMap<uint64_t, Load> under_way_;
  KeyMap<Resident> resident_;
  HashMap<std::pair<uint32_t, uint64_t>, Holder*> holders_;  // By PlaceOf() and viewer.
  std::pmr::vector<ItemChange> unposted_;
  uint64_t changes_ = 0;
  ByKind<uint32_t> announced_slots_{};
  bool has_areas_ = false;
  bool has_objects_ = false;
};

}  // namespace vicinity::sdk
