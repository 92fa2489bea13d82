// All that the game thread and the SDK's threads share.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "common/os.h"
#include "common/overlay_name.h"
#include "proto/area.h"
#include "proto/box.h"
#include "proto/reach.h"
#include "sdk/src/item_table.h"
#include "sdk/src/region_table.h"

namespace vicinity::sdk {

class PendingAreas;

// Held for a few list operations at a time. A frame-safe call only ever tries it, and catches up in the next.
class SpinLock {
 public:
  bool try_lock() {
    for (int attempt = 0; attempt < 1000; ++attempt) {
      if (!held_.load(std::memory_order_relaxed) && !held_.exchange(true, std::memory_order_acquire))
        return true;
    }
    return false;
  }
  void lock() {
    while (!try_lock()) std::this_thread::yield();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

// One thing for the game to apply. An SDK thread allocates it, the game thread moves it from list to list and
// hands it back, and an SDK thread frees it along with whatever the game swapped into it.
struct Notice {
  enum class Type : uint8_t {
    kLoad,    // region
    kUpdate,  // region, retired, layers, rows
    kUnload,  // retired
    kBounds,  // viewer, bounds, command
    kVoidBounds,
    kTerrain,  // layout, which may be null
    kPool,     // table, capacity, slot_count, pool_bytes
    kConnected,
    kDisconnected,  // result, message
    kError,         // key, result, message
    kItems,         // changes, item_loads, retires_items
    kItemPool,      // key.kind, capacity, slot_count; item_table if that has changed
    kHasObjects,
    kPendingAreas,  // pending_areas
  };

  Notice(Type notice_type, std::pmr::memory_resource* memory)
      : type(notice_type), message(memory), changes(memory) {}

  // Whether handing it back frees room in a pool.
  bool frees_room() const { return retired != nullptr || retires_items; }

  Type type;
  const RegionData* region = nullptr;
  const RegionData* retired = nullptr;
  uint32_t layers = 0;
  Range rows;
  bool with_next = false;  // The next notice should be taken in the same poll.
  uint64_t viewer = 0;
  Box bounds;
  uint64_t command = 0;
  std::shared_ptr<const Layout> layout;
  std::shared_ptr<RegionTable> table;
  uint32_t capacity = 0;
  uint32_t slot_count = 0;
  uint64_t pool_bytes = 0;
  ItemKey key;
  vic_result result = VIC_OK;
  std::pmr::string message;
  std::shared_ptr<ItemTable> item_table;
  std::shared_ptr<const PendingAreas> pending_areas;
  std::pmr::vector<ItemChange> changes;
  uint32_t item_loads = 0;  // With updates.
  bool retires_items = false;
  // The changes may take several polls. These count from the first, and are the game thread's.
  size_t allowed = 0;
  size_t applied = 0;
  uint64_t serial = 0;  // Rises along the inbox.
  uint64_t poll = 0;    // The poll that took it.
};

using Notices = std::pmr::list<Notice>;

// A place for a viewer. The pool is sized for every seat, so it does not change as viewers come and go.
struct Seat {
  uint64_t id = 0;  // 0 unless a viewer is in it and has been placed.
  std::array<char, 129> name{};
  Reach reach;
  glm::dvec3 position{0};
  glm::dvec3 velocity{0};
  double zoom = 1;
  bool changed = false;  // It is in the list of changed seats.
};

// A viewer's id in the protocol. The all-zero handle is 0.
inline uint64_t IdOf(vic_viewer viewer) { return uint64_t{viewer.generation} << 32 | viewer.index; }
inline vic_viewer HandleOf(uint64_t id) {
  return {static_cast<uint32_t>(id), static_cast<uint32_t>(id >> 32)};
}

// Null is the one default rule.
using Rules = std::shared_ptr<const std::vector<ObjectRule>>;

// New rules for a viewer, the mode of an area, a group's switch, or else a claim or its release.
struct Wish {
  uint64_t viewer = 0;  // It need not have been placed. 0 is the client itself.
  Rules rules;
  ItemKey key;
  bool release = false;
  std::optional<AreaMode> mode;
  std::string group;  // With `release`, it is off.
};
using Wishes = std::pmr::list<Wish>;

// The game's side of the conversation with the daemon.
struct Requests {
  explicit Requests(std::pmr::memory_resource* memory)
      : seats(memory), changed_seats(memory), wishes(memory) {}

  // Moves what has changed to `next`. Allocates only if that has fewer seats.
  void PassTo(Requests& next);
  void MarkChanged(uint32_t seat);
  void SetOverlay(const std::string& name) { overlay[name.copy(overlay.data(), kMaxOverlayName)] = '\0'; }
  // Makes PassTo() and MarkChanged() free of allocation for this many seats.
  void Reserve(size_t seat_count);
  std::pmr::vector<Reach> Reaches() const;

  uint64_t command = 1;  // Rises with every change.
  std::array<char, kMaxOverlayName + 1> overlay{};
  vic_settings settings{};
  bool settings_changed = false;
  bool sizing_changed = false;  // The settings, the seats or the reach of one.
  std::pmr::vector<Seat> seats;
  std::pmr::vector<uint32_t> changed_seats;
  Wishes wishes;
};

// The daemon's side, as of the last notice.
struct Report {
  uint64_t command = 0;  // 0 until this connection has answered any.
  bool idle = false;
  uint32_t queued = 0;
  uint32_t unplaced = 0;
  uint32_t advice_serial = 0;  // Changes with Mailbox::advice.
  uint32_t unpolled = 0;
  uint64_t dropped_loads = 0;
  uint64_t received_bytes = 0;

  friend bool operator==(const Report&, const Report&) = default;
};

using Message = std::array<char, VIC_MESSAGE_SIZE>;

struct Mailbox {
  explicit Mailbox(std::pmr::memory_resource* memory) : requests(memory), returned(memory), inbox(memory) {}

  SpinLock lock;  // For all but the signals.

  Requests requests;
  Notices returned;
  uint32_t polled =
      0;  // Loads and updates that are not light and have left the inbox since the link last looked.
  uint32_t polled_light = 0;  // The same for Command.polled_light.
  // While the game is busy the link looks in on a timer, which spares the game thread a system call in every
  // frame.
  bool link_asleep = false;
  // While the game is in Client::Wait() there is nothing to look in for, so the link dozes until that ends.
  bool game_waits = false;
  bool link_dozes = false;
  os::Signal link_signal;

  Notices inbox;
  uint64_t taken = 0;          // The serial of the last notice that a poll took.
  uint64_t taken_changes = 0;  // How many changes to other items polls have taken.
  Report report;
  Message advice{};
  os::Signal game_signal;
};

}  // namespace vicinity::sdk
