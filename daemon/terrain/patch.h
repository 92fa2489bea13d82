#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "daemon/terrain/plane.h"

namespace vicinity {

// Tiles do not overlap and do not depend on the region size. So a sample on a shared edge is stored once, and
// an overlay fits a base that is imported again with other regions.
inline constexpr int kTileShift = 6;
inline constexpr int kTileSize = 1 << kTileShift;

inline Rect TilesHolding(const Rect& samples) {
  return {{samples.x.first >> kTileShift, samples.x.last >> kTileShift},
          {samples.z.first >> kTileShift, samples.z.last >> kTileShift}};
}

inline Rect SamplesOfTiles(const Rect& tiles) {
  return {{tiles.x.first * kTileSize, tiles.x.last * kTileSize + kTileSize - 1},
          {tiles.z.first * kTileSize, tiles.z.last * kTileSize + kTileSize - 1}};
}

// What a patch says, short of its samples.
struct PatchOutline {
  // From the bytes of a Patch of edit.proto. DataLoss if they are not one.
  static absl::StatusOr<PatchOutline> Parse(std::string_view bytes);

  Rect tile() const { return SamplesOfTiles({{x, x}, {z, z}}); }
  // Both take a sample of the tile.
  bool Edited(int64_t column, int64_t row) const {
    return (mask[row & (kTileSize - 1)] >> (column & (kTileSize - 1)) & 1) != 0;
  }
  void MarkEdited(int64_t column, int64_t row) {
    mask[row & (kTileSize - 1)] |= uint64_t{1} << (column & (kTileSize - 1));
  }
  // Calls `visit` with the x and z of each edited sample within `rect`.
  template <typename Visitor>
  void ForEachEdited(const Rect& rect, const Visitor& visit) const {
    const Rect both = tile().Intersect(rect);
    for (int64_t row = both.z.first; row <= both.z.last; ++row) {
      for (int64_t column = both.x.first; column <= both.x.last; ++column) {
        if (Edited(column, row)) visit(column, row);
      }
    }
  }
  // Of the edited samples.
  Rect Bounds() const;
  uint32_t Count() const;

  LayerSpec layer;
  int64_t x = 0;
  int64_t z = 0;
  std::array<uint64_t, kTileSize> mask{};
};

// An overlay's edits to one layer of one tile, decoded: see Patch in edit.proto.
struct Patch : PatchOutline {
  // With zeros for its samples.
  explicit Patch(const PatchOutline& outline);
  static absl::StatusOr<Patch> Parse(std::string_view bytes);

  std::string Serialize() const;
  // Writes the edited samples that `plane`, which is of the same layer, covers within `rect`.
  void ApplyTo(Plane& plane, const Rect& rect) const;
  // The edited samples outside `rect` that differ from their originals.
  uint32_t CountChangedOutside(const Rect& rect) const;

  Plane samples;
  Plane originals;
};

}  // namespace vicinity
