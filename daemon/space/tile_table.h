#pragma once

#include <array>
#include <bit>
#include <optional>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "daemon/space/chunk_grid.h"
#include "proto/prefetch.h"

namespace vicinity {

// On the map. A watcher need not hear of moves that stay inside its inner circle, or outside its outer one.
struct Ring {
  double x = 0;
  double z = 0;
  double inner = 0;
  double outer = kInfinity;
};

// Hears of the objects that can touch a box, and keeps them in memory. No call may change the space.
class Watcher {
 public:
  virtual ~Watcher() = default;

  // Only its pose has changed. `was_moving` is whether it was filed as moving. May come twice.
  virtual void Moved(const ObjectNode& node, const Box& before, bool was_moving) = 0;
  // It has been read, created, changed or removed, and has or had these bounds.
  virtual void Changed(const ItemKey& key, const Box& bounds) = 0;
  // One of its tiles has been read, or cannot be.
  virtual void Paged(const absl::Status& status) = 0;

 private:
  friend class TileTable;
  Box box_;
  std::array<TileRange, kAreaLevel + 1> tiles_;
  size_t unread_ = 0;
  uint32_t seat_ = 0;  // While it has a box or a pin.
};

// Which tiles are in memory or on their way, and who watches each. Tiles of different sizes may overlap. Loop
// thread only.
class TileTable {
 public:
  // An empty box ends the watch.
  void Watch(Watcher& watcher, const Box& box, const Ring& ring);
  // For a watcher of one area's chunk and nothing else. It hears of no moves.
  void Pin(Watcher& watcher, const Tile& chunk);
  void Unpin(Watcher& watcher, const Tile& chunk);
  // Bit n: level n has objects. Level 0 is always watched.
  void AddLevels(uint32_t levels);

  // Whether objects that come to this chunk are kept.
  bool Covers(const Tile& chunk) const;
  // The first fetches what the second reads.
  void Prefetch(const Tile& tile) const { PrefetchKey(tiles_, tile); }
  void PrefetchWatchers(const Tile& tile) const {
    if (const auto found = tiles_.find(tile); found != tiles_.end())
      PrefetchBytes(found->second.watchers.data(), 64);
  }
  template <typename Visit>
  void ForEachWatcher(const Tile& chunk, Visit visit) const {
    ForEachRecord(chunk, [&](const Record& record) {
      for (const uint32_t seat : record.watchers) visit(*seats_[seat].watcher);
    });
  }
  // Adds those whose rings may touch `path`.
  void FindWatchers(const Tile& chunk, const Box& path, std::vector<Watcher*>& found) const;
  // Those of its tiles that are on their way or have failed.
  void ForEachUnread(const Watcher& watcher, absl::FunctionRef<void(const Tile&, bool failed)> visit) const;

  bool has_queued() const { return !queued_.empty(); }
  // The tiles to read next, or `all` that there are. Each needs a call to SetRead().
  std::vector<Tile> TakeQueued(bool all);
  void SetRead(const Tile& tile, const absl::Status& status);

  // Notes the time for the tiles that have lost their last watcher.
  void Tick(Time now);
  // Forgets the tile that has been idle longest, if it has been since `time` or before.
  std::optional<Tile> DropIdle(Time time);

  uint32_t levels() const { return levels_; }

 private:
  struct Record {
    std::vector<uint32_t> watchers;  // Their seats.
    bool read = false;
    absl::Status error;
    uint64_t idle = 0;  // Its key in `idle_`, or 0.
  };

  // Side by side, so that most watchers' own memory stays untouched by a move.
  struct Seat {
    Ring ring;
    Watcher* watcher = nullptr;
  };

  template <typename Visit>
  void ForEachRecord(const Tile& chunk, Visit visit) const {
    for (uint64_t shifts = shifts_[chunk.level]; shifts != 0; shifts &= shifts - 1) {
      const auto found = tiles_.find(chunk.Within(std::countr_zero(shifts)));
      if (found != tiles_.end()) visit(found->second);
    }
  }
  void TakeSeat(Watcher& watcher);
  void Retile(Watcher& watcher);
  void Join(const Tile& tile, Watcher& watcher);
  void Leave(const Tile& tile, Watcher& watcher);

  absl::flat_hash_map<Tile, Record> tiles_;
  // For each level, how many tiles there are with each shift, and a bit for each shift that has any.
  std::array<std::array<uint32_t, Tile::kWholeLevel + 1>, kAreaLevel + 1> counts_{};
  std::array<uint64_t, kAreaLevel + 1> shifts_{};
  uint32_t levels_ = 1;
  std::vector<Seat> seats_;
  std::vector<uint32_t> free_seats_;
  std::vector<Tile> queued_;
  absl::btree_map<uint64_t, std::pair<Tile, Time>> idle_;
  uint64_t last_idle_ = 0;
};

}  // namespace vicinity
