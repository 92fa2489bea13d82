#pragma once

#include <cstdint>
#include <vector>

#include "daemon/bake/placer.h"
#include "daemon/survey/pace.h"
#include "daemon/terrain/terrain_view.h"

namespace vicinity::survey {

// Square pixels over a part of the map, in rows along +X.
struct Pixels {
  // See WorldMap.bounds. `bounds` is not empty.
  static Pixels Over(const MapRect& bounds, int size);

  MapRect bounds() const { return {min, min + glm::dvec2(count) * metres}; }
  size_t size() const { return static_cast<size_t>(count[0]) * count[1]; }
  glm::dvec2 Middle(int x, int z) const { return min + (glm::dvec2(x, z) + 0.5) * metres; }
  // The nearest, for a point outside.
  glm::ivec2 At(const glm::dvec2& point) const {
    return {glm::clamp(glm::floor((point - min) / metres), glm::dvec2(0), glm::dvec2(count - 1))};
  }
  size_t IndexOf(const glm::ivec2& pixel) const {
    return static_cast<size_t>(pixel[1]) * count[0] + pixel[0];
  }

  glm::dvec2 min{0};
  glm::ivec2 count{0};
  double metres = 1;
};

// The ground at each pixel, from the coarsest level that has a sample for each. So its cost follows the
// picture and not the world. One thread.
class Relief final : public Ground {
 public:
  // `terrain` is null if the world has none.
  static absl::StatusOr<Relief> Read(const TerrainView* terrain, const Pixels& pixels, Pace& pace);

  int level() const { return level_; }
  // As in WorldMap.
  const std::vector<float>& heights() const { return heights_; }
  // As fine as the pixels are.
  std::optional<Surface> At(const glm::dvec2& point) override;

 private:
  explicit Relief(const Pixels& pixels);

  Pixels pixels_;
  int level_ = 0;
  std::vector<float> heights_;
};

}  // namespace vicinity::survey
