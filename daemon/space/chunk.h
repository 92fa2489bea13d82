// Where an object is filed, in memory and on disk. See "Objects" in docs/disk-format.md.
#pragma once

#include <cstdint>
#include <utility>

#include "proto/box.h"
#include "proto/item_key.h"

namespace vicinity {

inline constexpr double kChunkMetres = 64;
inline constexpr int kChunkLevels = 16;
// A further level, which is no part of the map. Each of its chunks holds the objects of one area.
inline constexpr int kAreaLevel = kChunkLevels;

// Each level's chunks are four times as wide as the last's.
inline double ChunkMetres(int level) { return kChunkMetres * static_cast<double>(int64_t{1} << 2 * level); }
// How far an object may reach out of its chunk.
inline double ChunkMargin(int level) { return ChunkMetres(level) / 8; }
// The first level whose margin is at least `extent`.
int ChunkLevelFor(double extent);

// A square of 2^shift chunks a side, of unlimited height. With a shift of 0 it is one chunk.
struct Tile {
  static constexpr int kWholeLevel = 32;

  uint8_t level = 0;
  uint8_t shift = 0;
  // In tiles. Chunk 2^31 begins at 0 metres.
  uint32_t x = 0;
  uint32_t z = 0;

  static Tile ChunkAt(int level, const glm::dvec3& position);
  static Tile OfArea(const ItemKey& area) {
    return {kAreaLevel, 0, static_cast<uint32_t>(area.high >> 32), static_cast<uint32_t>(area.high)};
  }

  // For a chunk: the tile with this shift that it lies in.
  Tile Within(int tile_shift) const {
    return {level, static_cast<uint8_t>(tile_shift), static_cast<uint32_t>(uint64_t{x} >> tile_shift),
            static_cast<uint32_t>(uint64_t{z} >> tile_shift)};
  }
  // Its first and last chunk in Z-order. It has all between.
  std::pair<uint64_t, uint64_t> Order() const;
  // Holds the bounds of all its objects.
  Box Bounds() const;

  friend auto operator<=>(const Tile&, const Tile&) = default;
  template <typename H>
  friend H AbslHashValue(H state, const Tile& tile) {
    return H::combine(std::move(state), (uint64_t{tile.x} << 32 | tile.z) ^ uint64_t{tile.level} << 58 ^
                                            uint64_t{tile.shift} << 26);
  }
};

// A rectangle of tiles, ends included. Empty by default.
struct TileRange {
  uint8_t level = 0;
  uint8_t shift = 0;
  int64_t first_x = 0;
  int64_t last_x = -1;
  int64_t first_z = 0;
  int64_t last_z = -1;

  // The chunks whose objects can touch `box`.
  static TileRange Around(int level, const Box& box);
  static TileRange ChunksOf(const Tile& tile);
  // For chunks: the smallest tiles of which at most `across` a side cover them. If those of `before` are only
  // one size larger it keeps to them, so that a range on the move does not switch back and forth.
  TileRange Coarsened(int64_t across, const TileRange& before) const;

  bool Contains(const Tile& tile) const {
    return tile.shift == shift && tile.x >= first_x && tile.x <= last_x && tile.z >= first_z &&
           tile.z <= last_z;
  }
  double count() const {
    return static_cast<double>(last_x - first_x + 1) * static_cast<double>(last_z - first_z + 1);
  }
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (int64_t z = first_z; z <= last_z; ++z) {
      for (int64_t x = first_x; x <= last_x; ++x)
        visit(Tile{level, shift, static_cast<uint32_t>(x), static_cast<uint32_t>(z)});
    }
  }

  friend bool operator==(const TileRange&, const TileRange&) = default;
};

}  // namespace vicinity
