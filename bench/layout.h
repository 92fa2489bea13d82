// The shape of the 700 world, and of a view of it. Samples are a metre apart.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

namespace vicinity::bench {

inline constexpr int kColumns = 28;
inline constexpr int kRows = 25;
inline constexpr int kRegions = kColumns * kRows;
inline constexpr int kRegionSize = 512;

inline constexpr int kLayers = 3;
inline constexpr std::array<const char*, kLayers> kLayerNames = {"height", "control", "color"};
using Sample = uint32_t;  // The bits of a sample of any layer.

// A region as the in-process streamer has it: the layers end to end, with no closing row or column.
inline constexpr size_t kRowBytes = kRegionSize * sizeof(Sample);
inline constexpr size_t kLayerBytes = kRegionSize * kRowBytes;
inline constexpr size_t kRegionBytes = kLayers * kLayerBytes;

inline constexpr int kDistance = 4;
inline constexpr int kHysteresis = 1;
inline constexpr int kViewSide = 2 * kDistance + 1;

// A level-0 region.
struct Place {
  int x = 0;
  int z = 0;

  int index() const { return z * kColumns + x; }
  int DistanceTo(Place other) const { return std::max(std::abs(x - other.x), std::abs(z - other.z)); }
  std::string Name() const { return absl::StrCat("region ", x, "/", z); }
  friend bool operator==(const Place&, const Place&) = default;
};

// The regions of the world within kDistance of `centre`, row by row.
inline std::vector<Place> ViewOf(Place centre) {
  std::vector<Place> view;
  for (int z = std::max(0, centre.z - kDistance); z <= std::min(kRows - 1, centre.z + kDistance); ++z) {
    for (int x = std::max(0, centre.x - kDistance); x <= std::min(kColumns - 1, centre.x + kDistance); ++x) {
      view.push_back({x, z});
    }
  }
  return view;
}

// The centres of six whole views that share no region. Nothing is timed at home.
inline constexpr Place kHome = {13, 13};
inline constexpr std::array<Place, 5> kDestinations = {{{4, 4}, {22, 13}, {13, 4}, {4, 13}, {22, 4}}};

}  // namespace vicinity::bench
