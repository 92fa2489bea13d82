#include "daemon/space/tile_table.h"

#include <algorithm>

namespace vicinity {
namespace {

// A wide watch takes larger tiles, so that it costs no more to keep or to read than a narrow one.
constexpr int64_t kTilesAcross = 20;

}  // namespace

void TileTable::Watch(Watcher& watcher, const Box& box) {
  if (box == Box{}) {
    watchers_.erase(&watcher);
  } else if (watcher.box_ == Box{}) {
    watchers_.insert(&watcher);
  }
  watcher.box_ = box;
  for (uint32_t levels = levels_; levels != 0; levels &= levels - 1) {
    const int level = std::countr_zero(levels);
    const TileRange now = TileRange::Around(level, box).Coarsened(kTilesAcross, watcher.tiles_[level]);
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
  if ((levels & ~levels_) == 0) return;
  levels_ |= levels;
  for (Watcher* watcher : watchers_) Watch(*watcher, watcher->box_);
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
  record.watchers.push_back(&watcher);
  if (!record.read) ++watcher.unread_;
  if (record.error.ok()) return;
  record.error = absl::OkStatus();
  queued_.push_back(tile);
}

void TileTable::Leave(const Tile& tile, Watcher& watcher) {
  Record& record = tiles_.find(tile)->second;
  *std::ranges::find(record.watchers, &watcher) = record.watchers.back();
  record.watchers.pop_back();
  if (!record.read) --watcher.unread_;
  if (!record.watchers.empty()) return;
  record.idle = ++last_idle_;
  idle_.try_emplace(idle_.end(), record.idle, tile, Time::max());
}

bool TileTable::Covers(const Tile& chunk) const {
  for (uint64_t shifts = shifts_[chunk.level]; shifts != 0; shifts &= shifts - 1) {
    const auto found = tiles_.find(chunk.Within(std::countr_zero(shifts)));
    if (found != tiles_.end() && found->second.error.ok()) return true;
  }
  return false;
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
  for (Watcher* watcher : record.watchers) {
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
