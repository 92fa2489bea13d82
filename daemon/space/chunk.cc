#include "daemon/space/chunk.h"

namespace vicinity {
namespace {

constexpr double kOrigin = 2147483648.0;
// Covers the rounding in an object's bounds, as a share of the margin.
constexpr double kLooseness = 1.001;

uint32_t ChunkIndex(int level, double metres) {
  return static_cast<uint32_t>(
      std::clamp(std::floor(metres / ChunkMetres(level)) + kOrigin, 0.0, 2 * kOrigin - 1));
}

// Moves bit n to bit 2n.
uint64_t Spread(uint64_t value) {
  for (int shift = 16; shift > 0; shift /= 2)
    value = (value | value << shift) & UINT64_MAX / ((uint64_t{1} << shift) + 1);
  return value;
}

}  // namespace

int ChunkLevelFor(double extent) {
  int level = 0;
  while (level + 1 < kChunkLevels && extent > ChunkMargin(level)) ++level;
  return level;
}

Tile Tile::ChunkAt(int level, const glm::dvec3& position) {
  return {static_cast<uint8_t>(level), 0, ChunkIndex(level, position.x), ChunkIndex(level, position.z)};
}

std::pair<uint64_t, uint64_t> Tile::Order() const {
  const TileRange chunks = TileRange::ChunksOf(*this);
  return {Spread(chunks.first_x) | Spread(chunks.first_z) << 1, Spread(chunks.last_x) | Spread(chunks.last_z)
                                                                                            << 1};
}

Box Tile::Bounds() const {
  const TileRange chunks = TileRange::ChunksOf(*this);
  const auto start = [&](int64_t index) {
    return (static_cast<double>(index) - kOrigin) * ChunkMetres(level);
  };
  const double margin = ChunkMargin(level) * kLooseness;
  return {{start(chunks.first_x) - margin, -kInfinity, start(chunks.first_z) - margin},
          {start(chunks.last_x + 1) + margin, kInfinity, start(chunks.last_z + 1) + margin}};
}

TileRange TileRange::Around(int level, const Box& box) {
  TileRange range = {.level = static_cast<uint8_t>(level)};
  if (box.min.x > box.max.x) return range;
  const double margin = ChunkMargin(level) * kLooseness;
  range.first_x = ChunkIndex(level, box.min.x - margin);
  range.last_x = ChunkIndex(level, box.max.x + margin);
  range.first_z = ChunkIndex(level, box.min.z - margin);
  range.last_z = ChunkIndex(level, box.max.z + margin);
  return range;
}

TileRange TileRange::ChunksOf(const Tile& tile) {
  const int64_t side = int64_t{1} << tile.shift;
  return {
      tile.level, 0, tile.x * side, (tile.x * side) + side - 1, tile.z * side, (tile.z * side) + side - 1};
}

TileRange TileRange::Coarsened(int64_t across, const TileRange& before) const {
  const int64_t span = std::max(last_x - first_x, last_z - first_z);
  if (span < 0) return *this;
  if (span == UINT32_MAX) return {level, Tile::kWholeLevel, 0, 0, 0, 0};
  uint8_t by = 0;
  while (span >> by >= across - 1) ++by;
  if (before.shift == by + 1) ++by;
  return {level, by, first_x >> by, last_x >> by, first_z >> by, last_z >> by};
}

}  // namespace vicinity
