#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "sdk/src/command_list.h"
#include "sdk/src/courier.h"
#include "sdk/src/key_map.h"
#include "sdk/src/object_pool.h"

namespace vicinity::sdk {

// The daemon has sent what stream.proto does not allow.
absl::Status Breach(const char* what);

// Turns the daemon's ops about objects into changes for the game, and remembers what the game will hold once
// it has polled them. Objects have nothing to decode, so all of it happens in the order received. SDK
// threads, one at a time.
class ObjectReceiver {
 public:
  ObjectReceiver(const Host& host, Courier& courier);

  // For a Begin, an Unload, a Finish or a Cancel that is no region's, and for the ops that only objects have.
  // With `with_next`, the game should get what follows in the same poll.
  absl::Status Deliver(const v1::Op& op, bool with_next);
  // Posts the changes so far, as one notice. Call it before posting any other.
  void Flush();
  // Gives up the loads that have not finished.
  void Disconnect();
  // Frees what the notice retired.
  void Collect(const Notice& returned);

  // Fails, and keeps the old pool, if there is no memory.
  absl::Status Resize(const ObjectPool::Room& capacity);
  // Gives up high slots that have drained, and tells the game once all have.
  void Trim();
  // Adds what is held, in key order, and what is retiring.
  void AddResume(uint64_t epoch, CommandList& commands);

  ObjectPool& pool() { return pool_; }
  bool has_objects() const { return has_objects_; }

 private:
  struct Resident {
    ItemKey key;
    ObjectData* data = nullptr;
    Pose pose;
    uint32_t slot = 0;
    uint32_t holders = 0;
    uint64_t written = 0;  // How many changes there were, up to its last load or update.
    bool shown = false;
  };
  struct Load {
    ObjectData* data = nullptr;
    Pose pose;
    std::optional<uint32_t> slot;  // Unless it is an update.
  };

  absl::Status Begin(const v1::Begin& begin);
  absl::Status Finish(const v1::Finish& finish);
  absl::Status Cancel(uint64_t ticket);
  absl::Status Unload(const ItemKey& key);
  absl::Status Show(const v1::Show& show);
  absl::Status Move(const v1::Moves& moves);
  absl::Status Hold(const v1::Holder& holder);
  void NoteObjects();

  // Makes Add() free of allocation, so that running out of memory cannot leave an op half done.
  void Reserve(size_t changes);
  ObjectChange& Add(uint8_t type, const Resident& resident);
  void SetShown(Resident& resident, bool shown);
  void Free(const Load& load);
  Notices DraftPool(uint32_t slot_count);
  void PostPool(Notices draft);

  const Host& host_;
  Courier& courier_;
  ObjectPool pool_;
  HashMap<uint64_t, Load> under_way_;
  KeyMap<Resident> resident_;
  HashMap<std::pair<uint32_t, uint64_t>, Holder*> holders_;  // By slot and viewer.
  std::pmr::vector<ObjectChange> unposted_;
  uint64_t changes_ = 0;
  uint32_t announced_slots_ = 0;
  bool has_objects_ = false;
};

}  // namespace vicinity::sdk
