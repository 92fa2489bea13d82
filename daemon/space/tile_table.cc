#include "daemon/space/tile_table.h"

#include <algorithm>

namespace vicinity {
namespace {

// A wide watch takes larger tiles, so that it costs no more to keep or to read than a narrow one.
constexpr int64_t kTilesAcross = 20;

}  // namespace

void TileTable::Watch(Watcher& watcher, const Box& box, const Ring& ring) {
  const bool watched = std::exchange(watcher.box_, box) != Box{};
  if (!watched && box == Box{}) return;
  if (!watched) TakeSeat(watcher);
  Retile(watcher);
  seats_[watcher.seat_] = {ring, box != Box{} ? &watcher : nullptr};
  if (box == Box{}) free_seats_.push_back(watcher.seat_);
}

void TileTable::Pin(Watcher& watcher, const Tile& chunk) {
  TakeSeat(watcher);
  seats_[watcher.seat_] = {{.inner = kInfinity}, &watcher};
  watcher.tiles_[kAreaLevel] = TileRange::ChunksOf(chunk);
  Join(chunk, watcher);
}

void TileTable::Unpin(Watcher& watcher, const Tile& chunk) {
  Leave(chunk, watcher);
  seats_[watcher.seat_] = {};
  free_seats_.push_back(watcher.seat_);
}

void TileTable::TakeSeat(Watcher& watcher) {
  if (free_seats_.empty()) {
    free_seats_.push_back(static_cast<uint32_t>(seats_.size()));
    seats_.emplace_back();
  }
  watcher.seat_ = free_seats_.back();
  free_seats_.pop_back();
}

void TileTable::Retile(Watcher& watcher) {
  for (uint32_t levels = levels_; levels != 0; levels &= levels - 1) {
    const int level = std::countr_zero(levels);
    const TileRange now =
        TileRange::Around(level, watcher.box_).Coarsened(kTilesAcross, watcher.tiles_[level]);
    const TileRange was = std::exchange(watcher.tiles_[level], now);
    if (now == was) continue;
    now.ForEach([&](const Tile& tile) {
      if (!was.Contains(tile)) Join(tile, watcher);
    });
    was.ForEach([&](const Tile& tile) {
      if (!now.Contains(tile)) Leave(tile, watcher);
    });
  }
}

void TileTable::AddLevels(uint32_t levels) {
  levels &= ~(1U << kAreaLevel);
  if ((levels & ~levels_) == 0) return;
  levels_ |= levels;
  for (const Seat& seat : seats_) {
    if (seat.watcher != nullptr) Retile(*seat.watcher);
  }
}

void TileTable::Join(const Tile& tile, Watcher& watcher) {
  const auto [found, added] = tiles_.try_emplace(tile);
  Record& record = found->second;
  if (added) {
    queued_.push_back(tile);
    ++counts_[tile.level][tile.shift];
    shifts_[tile.level] |= uint64_t{1} << tile.shift;
  }
  if (record.idle != 0) idle_.erase(std::exchange(record.idle, 0));
  record.watchers.push_back(watcher.seat_);
  if (!record.read) ++watcher.unread_;
  if (record.error.ok()) return;
  record.error = absl::OkStatus();
  queued_.push_back(tile);
}

void TileTable::Leave(const Tile& tile, Watcher& watcher) {
  Record& record = tiles_.find(tile)->second;
  *std::ranges::find(record.watchers, watcher.seat_) = record.watchers.back();
  record.watchers.pop_back();
  if (!record.read) --watcher.unread_;
  if (!record.watchers.empty()) return;
  record.idle = ++last_idle_;
  idle_.try_emplace(idle_.end(), record.idle, tile, Time::max());
}

bool TileTable::Covers(const Tile& chunk) const {
  bool covers = false;
  ForEachRecord(chunk, [&](const Record& record) { covers = covers || record.error.ok(); });
  return covers;
}

void TileTable::FindWatchers(const Tile& chunk, const Box& path, std::vector<Watcher*>& found) const {
  const glm::dvec3 middle = (path.min + path.max) / 2.0;
  const double reach = (path.max.x - middle.x) + (path.max.z - middle.z);
  ForEachRecord(chunk, [&](const Record& record) {
    size_t count = found.size();
    found.resize(count + record.watchers.size());
    // Without a branch, which would mostly be mispredicted.
    for (const uint32_t seat : record.watchers) {
      const auto& [ring, watcher] = seats_[seat];
      const double x = middle.x - ring.x;
      const double z = middle.z - ring.z;
      const double distance = std::sqrt(x * x + z * z);
      found[count] = watcher;
      count += static_cast<size_t>(distance + reach >= ring.inner) &
               static_cast<size_t>(distance - reach <= ring.outer);
    }
    found.resize(count);
  });
}

void TileTable::ForEachUnread(const Watcher& watcher,
                              absl::FunctionRef<void(const Tile&, bool)> visit) const {
  if (watcher.unread_ == 0) return;
  for (const TileRange& range : watcher.tiles_) {
    range.ForEach([&](const Tile& tile) {
      if (const Record& record = tiles_.at(tile); !record.read) visit(tile, !record.error.ok());
    });
  }
}

std::vector<Tile> TileTable::TakeQueued(bool all) {
  std::vector<Tile> tiles = std::exchange(queued_, {});
  if (all) {
    tiles.clear();
    for (auto& [tile, record] : tiles_) {
      record.error = absl::OkStatus();
      tiles.push_back(tile);
    }
  }
  std::ranges::sort(tiles);
  return tiles;
}

void TileTable::SetRead(const Tile& tile, const absl::Status& status) {
  Record& record = tiles_.at(tile);
  const bool was_read = std::exchange(record.read, status.ok());
  record.error = status;
  for (const uint32_t seat : record.watchers) {
    Watcher* watcher = seats_[seat].watcher;
    if (was_read != record.read) watcher->unread_ += record.read ? -1 : 1;
    watcher->Paged(status);
  }
}

void TileTable::Tick(Time now) {
  for (auto idle = idle_.rbegin(); idle != idle_.rend() && idle->second.second == Time::max(); ++idle)
    idle->second.second = now;
}

std::optional<Tile> TileTable::DropIdle(Time time) {
  if (idle_.empty() || idle_.begin()->second.second > time) return std::nullopt;
  const Tile tile = idle_.begin()->second.first;
  const auto found = tiles_.find(tile);
  if (!found->second.read && found->second.error.ok()) return std::nullopt;
  idle_.erase(idle_.begin());
  tiles_.erase(found);
  if (--counts_[tile.level][tile.shift] == 0) shifts_[tile.level] &= ~(uint64_t{1} << tile.shift);
  return tile;
}

}  // namespace vicinity
