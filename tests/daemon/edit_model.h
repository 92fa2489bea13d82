// What edits, commits and imports must come to, sample by sample, with no tiles, strips or caches.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "proto/rect.h"

namespace vicinity::test {

// A sample's place, as x and z, or a level-0 region's.
using Place = std::pair<int64_t, int64_t>;
// A height's bits, or an id.
using Bits = uint32_t;
inline constexpr Bits kHoleBits = 0x7FC00000;

struct ModelBase {
  Bits At(int layer, Place place) const;

  int size = 32;
  Rect data;
  std::set<Place> regions;
  std::map<Place, std::array<Bits, 2>> samples;
  bool edited = false;
};

struct ModelOverlay {
  struct Edited {
    Bits value;
    Bits original;
  };

  std::array<std::map<Place, Edited>, 2> layers;
  Rect extent;
};

class ModelView {
 public:
  ModelView(const ModelBase& base, ModelOverlay& overlay) : base_(base), overlay_(overlay) {}

  Rect data() const { return base_.data.Union(overlay_.extent); }
  Rect Square(Place region) const;
  Bits At(int layer, Place place) const;
  bool Exists(Place region) const;
  bool HasConflicts() const;
  // The base that committing makes.
  ModelBase Flatten() const;

  void Write(int layer, Place place, Bits value);
  // False if there was nothing to add.
  bool Add(Place region, Bits height);
  void Remove(Place region);

 private:
  const ModelBase& base_;
  ModelOverlay& overlay_;
};

template <typename Function>
void ForEachPlace(const Rect& rect, const Function& visit) {
  for (int64_t z = rect.z.first; z <= rect.z.last; ++z) {
    for (int64_t x = rect.x.first; x <= rect.x.last; ++x) visit(Place{x, z});
  }
}

inline bool Holds(const Rect& rect, Place place) {
  return rect.x.Contains(place.first) && rect.z.Contains(place.second);
}

}  // namespace vicinity::test
