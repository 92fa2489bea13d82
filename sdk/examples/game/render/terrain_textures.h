#pragma once

#include <glm/glm.hpp>
#include <optional>
#include <span>
#include <vector>

#include "render/gl.h"
#include "vicinity/vicinity.hpp"

namespace game {

// The terrain's samples as the shaders count them: at level 0, from its origin.
struct TerrainGrid {
  glm::dvec2 origin{0};
  glm::dvec2 spacing{1};
  glm::ivec2 first{0};
  glm::ivec2 last{0};
  glm::vec2 height_range{0};
  int region_shift = 0;  // A region has 1 << region_shift cells a side.
  int levels = 0;        // 0 if there is no terrain.
};

// The GPU's copy of the terrain, for ground.glsl: texture arrays with a layer for each slot, and the region
// map.
class TerrainTextures {
 public:
  struct Resident {
    int level;
    glm::vec2 height_range;  // NaN if it has no ground.
  };

  void Apply(const vicinity::Client& client, std::span<const vicinity::Event> events);
  // Once a frame, before drawing.
  void Prepare(const vicinity::Viewer& viewer, const glm::dvec3& eye);

  const TerrainGrid& grid() const { return grid_; }
  // The most slots that the arrays can have for this terrain.
  uint32_t slot_limit() const;
  // The finest region at a sample, from `level` on, as the shaders will find it.
  std::optional<Resident> Find(glm::ivec2 sample, int level) const;

 private:
  struct Slot {
    vic_item item{};
    glm::vec2 height_range{0};
  };

  void SetTerrain(const std::optional<vicinity::Terrain>& terrain);
  void Allocate(const vicinity::Client& client, uint32_t layers);
  void UploadRows(const vicinity::Region& region, uint32_t slot, uint32_t first_row, uint32_t row_count);

  TerrainGrid grid_;
  std::optional<vic_layer> height_layer_;
  std::optional<vic_layer> colour_layer_;
  std::vector<Slot> slots_;
  uint32_t slot_count_ = 0;
  uint32_t layers_ = 0;
  vicinity::RegionMap map_;
  Texture heights_;
  Texture colours_;
  Texture map_texture_;
  Buffer block_;
};

}  // namespace game
