#include "tests/daemon/edit_model.h"

#include <vector>

namespace vicinity::test {

Bits ModelBase::At(int layer, Place place) const {
  const auto found = samples.find(place);
  return found != samples.end() ? found->second[layer] : layer == 0 ? kHoleBits : 0;
}

Rect ModelView::Square(Place region) const {
  const auto [x, z] = region;
  return {{x * base_.size, (x + 1) * base_.size}, {z * base_.size, (z + 1) * base_.size}};
}

Bits ModelView::At(int layer, Place place) const {
  const auto edited = overlay_.layers[layer].find(place);
  return edited != overlay_.layers[layer].end() && Holds(data(), place) ? edited->second.value
                                                                        : base_.At(layer, place);
}

bool ModelView::Exists(Place region) const {
  const Rect interior = Square(region).Grown(-1).Intersect(data());
  int64_t written = 0;
  for (int64_t z = interior.z.first; z <= interior.z.last; ++z) {
    for (int64_t x = interior.x.first; x <= interior.x.last; ++x) {
      if (At(0, {x, z}) != kHoleBits) return true;
      if (overlay_.layers[0].contains({x, z}) && Holds(base_.data, {x, z})) ++written;
    }
  }
  return base_.regions.contains(region) && written < interior.Intersect(base_.data).area();
}

bool ModelView::HasConflicts() const {
  for (int layer = 0; layer < 2; ++layer) {
    for (const auto& [place, edited] : overlay_.layers[layer]) {
      const Bits now = base_.At(layer, place);
      if (Holds(data(), place) ? now != edited.original && now != edited.value
                               : edited.value != edited.original)
        return true;
    }
  }
  return false;
}

ModelBase ModelView::Flatten() const {
  ModelBase flat = {.size = base_.size, .data = data()};
  ForEachPlace({{-8, 8}, {-8, 8}}, [&](Place region) {
    if (!Exists(region)) return;
    flat.regions.insert(region);
    ForEachPlace(Square(region).Intersect(data()),
                 [&](Place place) { flat.samples[place] = {At(0, place), At(1, place)}; });
  });
  flat.edited = base_.edited || flat.data != base_.data || flat.regions != base_.regions ||
                flat.samples != base_.samples;
  return flat;
}

void ModelView::Write(int layer, Place place, Bits value) {
  if (!Holds(data(), place)) return;
  overlay_.layers[layer]
      .try_emplace(place, ModelOverlay::Edited{0, base_.At(layer, place)})
      .first->second.value = value;
}

bool ModelView::Add(Place region, Bits height) {
  const bool exists = Exists(region);
  std::vector<Place> holes;
  ForEachPlace(Square(region), [&](Place place) {
    if (At(0, place) == kHoleBits && !(exists && Holds(base_.data, place))) holes.push_back(place);
  });
  overlay_.extent = overlay_.extent.Union(Square(region));
  for (const Place& place : holes) {
    Write(0, place, height);
    Write(1, place, 0);
  }
  return !holes.empty();
}

void ModelView::Remove(Place region) {
  std::vector<Rect> neighbours;
  ForEachPlace(Rect{{region.first, region.first}, {region.second, region.second}}.Grown(1), [&](Place other) {
    if (other != region && Exists(other)) neighbours.push_back(Square(other));
  });
  bool beyond_base = false;
  ForEachPlace(Square(region).Intersect(data()), [&](Place place) {
    beyond_base = beyond_base || !Holds(base_.data, place);
    if (std::ranges::any_of(neighbours, [&](const Rect& rect) { return Holds(rect, place); })) return;
    Write(0, place, kHoleBits);
    if (!Holds(base_.data, place)) Write(1, place, 0);
  });
  if (!beyond_base) return;
  Rect extent;
  for (const auto& [place, edited] : overlay_.layers[0]) {
    if (edited.value == kHoleBits || Holds(base_.data, place) || !Holds(data(), place)) continue;
    const auto around = [&](int64_t index) {
      Range range = {index, index};
      while (range.first % base_.size != 0) --range.first;
      while (range.last % base_.size != 0) ++range.last;
      return range;
    };
    extent = extent.Union({around(place.first), around(place.second)});
  }
  overlay_.extent = extent.empty() ? extent : extent.Intersect(data());
}

}  // namespace vicinity::test
