#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "daemon/space/chunk_grid.h"
#include "daemon/space/tile_table.h"

namespace vicinity {

// Hears of the objects that it has named, wherever they are. No call may change the space.
class ObjectListener {
 public:
  virtual ~ObjectListener() = default;
  // It has been read, created, changed or removed.
  virtual void Changed(const ItemKey& key) = 0;
  // Only its pose has changed, or a reload has ended and it may have. `note` is the listener's to keep for
  // this object, and starts as null.
  virtual void Moved(const ObjectNode& node, void*& note) = 0;
};

// The objects of one overlay that are in memory: those that are watched or listened to, and those that lately
// were. All clients on the overlay share it. It does no I/O and reads no clock. Loop thread only.
//
// Its owner passes on every change to the overlay, in order, and reads the pages that it asks for:
//
//   space.Apply(changes);
//   if (auto request = space.TakeRequest()) space.Loaded(Read(*request));  // At once, or later.
class ObjectSpace {
 public:
  // Above this many objects, chunks that nobody watches leave before their time.
  static constexpr size_t kComfortableObjects = 50000;

  // `request_due` says that TakeRequest() may have something. It must not call it at once.
  explicit ObjectSpace(std::function<void()> request_due = [] {}) : request_due_(std::move(request_due)) {}

  // ---- For the owner

  // Moved objects keep their `body`, as a pointer or by revision.
  void Apply(std::span<const ObjectState> changes);
  // Anything may have changed. What is in memory stays until its new state has been read.
  void Reload();
  // Nothing while a request awaits its page.
  std::optional<PageRequest> TakeRequest();
  // It may be older than the changes applied since TakeRequest(). Takes in `most` of its objects, and returns
  // whether that was the last of them. If not, call it again with the same page.
  bool Loaded(const Page& page, size_t most = SIZE_MAX);
  // Call it about once a second. Drops the chunks that nobody has watched for `idle`.
  void Expire(Time now, std::chrono::steady_clock::duration idle);

  // ---- For clients

  // An empty box ends the watch, which must come before the watcher's end.
  void Watch(Watcher& watcher, const Box& box, const Ring& ring = {});
  // The same for the objects of one area.
  void Pin(Watcher& watcher, const ItemKey& area) {
    tiles_.Pin(watcher, Tile::OfArea(area));
    Ask();
  }
  void Unpin(Watcher& watcher, const ItemKey& area) { tiles_.Unpin(watcher, Tile::OfArea(area)); }
  // The node lasts until Forget().
  const ObjectNode& Listen(const ItemKey& key, ObjectListener& listener);
  void Forget(const ItemKey& key, ObjectListener& listener);
  // Null unless it is in memory and exists.
  const ObjectNode* Find(const ItemKey& key) const;
  void PrefetchNode(const ItemKey& key) const { PrefetchKey(nodes_, key); }

  const ChunkGrid& grid() const { return grid_; }
  const TileTable& tiles() const { return tiles_; }
  // Whether the first page is still to come, or one that follows Reload().
  bool reloading() const { return reload_due_ || (request_ && reloading_); }
  bool has_objects() const { return has_objects_; }

 private:
  // Null if there is none.
  ObjectNode* NodeOf(const ItemKey& key) const;
  ObjectNode& AddNode(const ItemKey& key);
  // `found` is NodeOf() its key.
  void Set(const ObjectState& state, ObjectNode* found, bool keep);
  void Move(ObjectNode& node, const Pose& pose);
  void TellWatchers(const ObjectNode& node) const;
  // Notes a node that may have no reason left to be in memory.
  void NoteIfStray(const ObjectNode& node);
  bool IsStray(const ObjectNode& node) const;
  void Drop(ObjectNode& node);
  void DropIdleTiles(Time time, size_t above);
  void RemoveMissing(const Page& page);
  void Ask();

  const std::function<void()> request_due_;
  // Unlike in a node map, a lookup does not wait for the node.
  absl::flat_hash_map<ItemKey, std::unique_ptr<ObjectNode>> nodes_;
  ChunkGrid grid_;
  TileTable tiles_;
  absl::flat_hash_set<ItemKey> strays_;
  bool has_objects_ = false;
  std::vector<Watcher*> told_;  // Move()'s.

  std::vector<ItemKey> queued_keys_;
  bool reload_due_ = true;
  bool asked_ = false;
  std::optional<PageRequest> request_;
  size_t taken_in_ = 0;                   // Objects of its page.
  bool reloading_ = false;                // Whether `request_` is for all that is in memory.
  absl::flat_hash_set<ItemKey> touched_;  // Changed since it was taken.
};

}  // namespace vicinity
