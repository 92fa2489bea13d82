// The ends of the pipeline: where items come from, and where they go.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "daemon/space/description.h"
#include "proto/box.h"
#include "proto/hash.h"
#include "proto/item_key.h"
#include "proto/object.h"

namespace vicinity {

using Ticket = uint64_t;
using ViewerId = uint64_t;

// Viewers that are not the game's: the one for when streaming is off, and the one for the client's own
// claims.
inline constexpr ViewerId kEverythingViewer = 0;
inline constexpr ViewerId kClientViewer = UINT64_MAX;
inline bool IsStandIn(ViewerId id) { return id == kEverythingViewer || id == kClientViewer; }

// An amount of a pool.
struct Room {
  uint64_t slots = 0;
  uint64_t bytes = 0;

  bool empty() const { return slots == 0 && bytes == 0; }
  bool FitsIn(const Room& capacity) const { return slots <= capacity.slots && bytes <= capacity.bytes; }
  Room& operator+=(const Room& other) { return *this = {slots + other.slots, bytes + other.bytes}; }
  Room& operator-=(const Room& other) { return *this = {slots - other.slots, bytes - other.bytes}; }
  friend Room operator+(Room a, const Room& b) { return a += b; }
};

// One Room for each kind.
class Rooms {
 public:
  Room& operator[](ItemKind kind) { return rooms_[static_cast<size_t>(kind)]; }
  const Room& operator[](ItemKind kind) const { return rooms_[static_cast<size_t>(kind)]; }

 private:
  std::array<Room, kKindCount> rooms_{};
};

// See Progress in stream.proto.
struct Progress {
  uint64_t command = 0;
  bool idle = false;
  uint32_t queued = 0;
  uint32_t unplaced = 0;

  friend bool operator==(const Progress&, const Progress&) = default;
};

// Where items come from. Every request is answered once, later and in any order, through
// ClientStream::Described() or ClientStream::PayloadsRead().
class Source {
 public:
  virtual ~Source() = default;
  virtual void Describe(Ticket ticket, std::vector<ItemKey> keys) = 0;
  // Some of the parts of that item.
  virtual void Read(Ticket ticket, const ItemKey& key, std::vector<ContentHash> hashes) = 0;
};

struct Sighting {
  Lookup lookup;
  // If it exists. Follows its moves until it is invalidated or forgotten.
  const Pose* pose = nullptr;
  // For messages, if the lookup is an error.
  std::string name;
};

// Where light items come from: those that are in memory while they are needed, have no parts, and can move.
// Their changes come through ClientStream::Invalidate() and ClientStream::Moved().
class Feed {
 public:
  virtual ~Feed() = default;
  virtual bool Serves(const ItemKey& key) const = 0;
  // Follows the item until Forget(). Empty if it has to be read first; it is invalidated once it has been.
  virtual std::optional<Sighting> Peek(const ItemKey& key) = 0;
  virtual void Forget(const ItemKey& key) = 0;
  // One of those two may follow.
  virtual void Prefetch(const ItemKey& /*key*/) const {}
  // Whether any is being read.
  virtual bool Pending() const = 0;
  // The client holds this one from an earlier connection, which matters until EndResume().
  virtual void Resume(const ItemKey& key) = 0;
  virtual void EndResume() = 0;
};

// Where they go: the ops of stream.proto, and two figures for the metrics.
class Output {
 public:
  virtual ~Output() = default;
  // `pose` is null unless the item is light.
  virtual void Begin(Ticket ticket, const ItemKey& key, const Description& description, const Pose* pose) = 0;
  virtual void Move(const ItemKey& key, const Pose& pose) = 0;
  virtual void Holder(ViewerId viewer, const ItemKey& key, bool enters) = 0;
  virtual void Fragment(Ticket ticket, uint32_t part, const Payload& payload) = 0;
  virtual void Together(uint32_t count) = 0;
  virtual void Finish(Ticket ticket, bool shown) = 0;
  virtual void Cancel(Ticket ticket, uint64_t wasted_bytes) = 0;
  virtual void Unload(const ItemKey& key) = 0;
  virtual void Show(std::span<const ItemKey> show, std::span<const ItemKey> hide) = 0;
  virtual void Fail(const ItemKey& key, const absl::Status& status) = 0;
  virtual void Bounds(ViewerId viewer, const Box& bounds) = 0;
  virtual void Report(const Progress& progress) = 0;
  // A claimed item has been sent with all it depends on, this long after it was first wanted.
  virtual void Arrived(ItemKind kind, std::chrono::duration<double> wait) = 0;
};

}  // namespace vicinity
