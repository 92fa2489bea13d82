#include "daemon/interest/rim.h"

#include <bit>

namespace vicinity {

void Rim::Anchor(const Zone& inner, const Zone& outer) {
  inner_ = inner;
  outer_ = outer;
  inside_ = inner.Grown(-kWidth - kRounding);
  outside_ = outer.Grown(kWidth + kRounding);
  listed_ = false;
}

Ring Rim::Outline() const {
  const Box& core = outside_.core;
  if (core.max.x == kInfinity) return {.inner = inside_.core == Box::Everywhere() ? kInfinity : 0};
  const glm::dvec3 middle = {(core.min.x + core.max.x) / 2, 0, (core.min.z + core.max.z) / 2};
  const bool flat = inside_.core.min.y == -kInfinity && inside_.core.max.y == kInfinity;
  const bool in_core = inside_.core.Contains(middle, 0);
  return {middle.x, middle.z, flat && in_core ? inside_.Room(middle) - kRounding : 0,
          outside_.radius + std::hypot(core.max.x - middle.x, core.max.z - middle.z) + kRounding};
}

void Rim::List(const ObjectSpace& space) {
  moving_.clear();
  resting_.clear();
  absl::InlinedVector<const Bin*, 64> bins;
  for (uint32_t levels = space.tiles().levels(); levels != 0; levels &= levels - 1) {
    const TileRange chunks = TileRange::Around(std::countr_zero(levels), Bounds());
    space.grid().ForEachBin(chunks, [&](const Tile&, const Bin& bin) {
      if (outside_.Touches(bin.bounds) && !inside_.Holds(bin.bounds)) bins.push_back(&bin);
    });
  }
  for (size_t i = 0; i < bins.size(); ++i) {
    if (i + 1 < bins.size())
      PrefetchBytes(bins[i + 1]->objects.data(), std::span(bins[i + 1]->objects).size_bytes());
    for (const auto& [bounds, node] : bins[i]->objects) {
      if (!Has(bounds)) continue;
      if (bins[i]->moving) {
        moving_.insert(node);
      } else if (const double clearance = Clearance(bounds); clearance <= kWidth + kRounding) {
        resting_.push_back({clearance, bounds, node});
      }
    }
  }
  std::ranges::sort(resting_, {}, &Resting::clearance);
  listed_ = true;
}

void Rim::Moved(const ObjectNode& node, const Box& before, bool was_moving) {
  if (!listed_) return;
  const bool had = Has(before);
  const bool has = Has(node.bounds);
  if (had && !was_moving) {
    const auto alike = std::ranges::equal_range(resting_, Clearance(before), {}, &Resting::clearance);
    if (const auto found = std::ranges::find(alike, &node, &Resting::node); found != alike.end())
      resting_.erase(found);
  }
  if (had && !has) moving_.erase(&node);
  if (has && !(had && was_moving)) moving_.insert(&node);
}

}  // namespace vicinity
