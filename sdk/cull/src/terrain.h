#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "sdk/cull/src/box_tree.h"
#include "sdk/cull/src/outcome.h"

namespace vicinity::culling {

// The surface of the finest resident regions. Inside, X and Z count level-0 samples, so a region stays valid
// when the terrain's origin, spacing or extent changes.
class Terrain {
 public:
  struct Hit {
    uint32_t slot;
    int32_t level;
    double distance;
    Vector normal;
  };

  Terrain(Memory& memory, uint32_t slots) : regions_(memory, slots, Region{}), tree_(memory, slots) {}

  // Null is none.
  Outcome Set(const vic_terrain* terrain);
  Outcome Put(uint32_t slot, const vic_region& region);
  void Remove(uint32_t slot);

  // The nearest within `limit`.
  std::optional<Hit> Cast(const Ray& ray, double limit) const;

  // Calls visit(slot, level, corner) for each region whose part of the surface touches a shape at `centre`.
  template <typename Visit>
  void Overlap(const Shape& shape, const Vector& centre, const Visit& visit) const {
    if (region_size_ == 0) return;
    const Box box = {ToSamples(centre + shape.bounds().min), ToSamples(centre + shape.bounds().max)};
    tree_.Overlap(box, [&](uint32_t slot) {
      const Region& region = regions_[slot];
      if (const std::optional<Vector> corner = Touch(region, box, shape, centre))
        visit(slot, region.level, *corner);
    });
  }

  uint32_t count() const { return count_; }

 private:
  // Indexed by 0 for X and 1 for Z.
  using Pair = std::array<int64_t, 2>;

  struct Region {
    uint32_t leaf = kNone;
    int32_t level = 0;
    Pair first{};  // Its first cell, in cells of its level.
    int64_t cells = 0;
    const float* heights = nullptr;
    size_t pitch = 0;
  };

  Vector ToSamples(const Vector& world) const { return (world - origin_) / spacing_; }
  // The first and the last cell of a region, within the terrain, that touch a stretch of one axis.
  Pair CellsAlong(const Region& region, int axis, double low, double high) const;
  // Where a cell starts. Those at the terrain's edges are cut short.
  double EdgeOf(const Region& region, int axis, int64_t cell) const;
  // First the one towards +X, then the one towards +Z. Corners at holes are NaN.
  std::array<Triangle, 2> TrianglesOf(const Region& region, const Pair& cell) const;
  // The slot of the finest region at a point, or kNone.
  uint32_t FinestAt(const Vector& point) const;
  bool IsCovered(const Region& region, const Vector& point) const;

  std::optional<Hit> CastUpright(const Ray& ray, double limit) const;
  std::optional<Hit> CastAcross(uint32_t slot, const Ray& ray, double limit) const;
  Vector NormalOf(const Triangle& triangle, const Ray& ray) const;
  std::optional<Vector> Touch(const Region& region, const Box& box, const Shape& shape,
                              const Vector& centre) const;

  Array<Region> regions_;
  BoxTree tree_;
  uint32_t count_ = 0;
  uint32_t region_size_ = 0;  // 0 if there is no terrain.
  Vector origin_{0};
  Vector spacing_{1};
  Pair first_{};  // The samples that hold data.
  Pair last_{};
};

}  // namespace vicinity::culling
