#include "render/terrain_patches.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "camera.h"

namespace game {
namespace {

// Below the square root of 2, neighbours could differ by two sizes.
constexpr double kLeastDetail = 1.5;

// A node of the quadtree. It starts at sample `index * samples()`.
struct Node {
  glm::ivec2 index;
  int level;

  int samples() const { return kPatchCells << level; }
  glm::ivec2 start() const { return index * samples(); }
  glm::ivec2 end() const { return start() + samples(); }
  Node Parent() const { return {index >> 1, level + 1}; }
};

class Chooser {
 public:
  Chooser(const TerrainTextures& terrain, const vicinity::cull::Camera& camera, double detail)
      : terrain_(terrain),
        grid_(terrain.grid()),
        camera_(camera),
        eye_((glm::dvec2(camera.eye.x, camera.eye.z) - grid_.origin) / grid_.spacing),
        detail_(std::max(detail, kLeastDetail)) {
    const glm::ivec2 below(glm::clamp(eye_, glm::dvec2(grid_.first), glm::dvec2(grid_.last)));
    if (const auto region = terrain_.Find(below, 0))
      altitude_ = std::fmax(camera.eye.y - region->height_range.y, 0);
  }

  void Visit(const Node& node, std::vector<Patch>& patches) const {
    if (glm::any(glm::greaterThanEqual(node.start(), grid_.last)) ||
        glm::any(glm::lessThanEqual(node.end(), grid_.first)) || !InView(node))
      return;
    if (!Splits(node)) return patches.push_back(PatchOf(node));
    const glm::ivec2 nearest(glm::greaterThan(eye_, glm::dvec2(node.start() + node.samples() / 2)));
    for (int child = 0; child < 4; ++child)
      Visit({2 * node.index + (nearest ^ glm::ivec2(child & 1, child >> 1)), node.level - 1}, patches);
  }

 private:
  bool Splits(const Node& node) const {
    const glm::dvec2 gap = glm::clamp(eye_, glm::dvec2(node.start()), glm::dvec2(node.end())) - eye_;
    const double size = node.samples() * std::max(grid_.spacing.x, grid_.spacing.y);
    return node.level > 0 && glm::length(glm::dvec3(gap * grid_.spacing, altitude_)) < detail_ * size;
  }

  // The finest level at which one region holds the whole node.
  int CoveringLevel(const Node& node) const {
    return std::max(node.level + kPatchShift - grid_.region_shift, 0);
  }

  bool InView(const Node& node) const {
    // The vertices of its far sides take their heights from the regions beyond.
    float low = NAN;
    float high = NAN;
    for (int corner = 0; corner < 4; ++corner) {
      const auto region = terrain_.Find(node.start() + node.samples() * glm::ivec2(corner & 1, corner >> 1),
                                        CoveringLevel(node));
      const glm::vec2 range = region ? region->height_range : grid_.height_range;
      low = std::fmin(low, range.x);
      high = std::fmax(high, range.y);
    }
    if (std::isnan(low)) return false;

    const glm::dvec2 from = grid_.origin + glm::dvec2(node.start()) * grid_.spacing;
    const glm::dvec2 to = grid_.origin + glm::dvec2(node.end()) * grid_.spacing;
    const glm::dvec3 min = glm::dvec3(from.x, low, from.y) - ToGlm(camera_.origin);
    const glm::dvec3 max = glm::dvec3(to.x, high, to.y) - ToGlm(camera_.origin);
    return std::all_of(camera_.planes, camera_.planes + camera_.plane_count, [&](const double* plane) {
      const glm::dvec3 normal(plane[0], plane[1], plane[2]);
      return glm::dot(normal, glm::mix(min, max, glm::greaterThan(normal, glm::dvec3(0)))) + plane[3] >= 0;
    });
  }

  Patch PatchOf(const Node& node) const {
    const std::array<glm::ivec2, 4> sides = {{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}};
    int32_t coarser = 0;
    for (int side = 0; side < 4; ++side) {
      if (!Splits(Node{node.index + sides[side], node.level}.Parent())) coarser |= 1 << side;
    }
    const auto region = CoveringLevel(node) == 0 ? terrain_.Find(node.start(), 0) : std::nullopt;
    return {node.start(), 1 << node.level, coarser, region ? region->level : 0};
  }

  const TerrainTextures& terrain_;
  const TerrainGrid& grid_;
  const vicinity::cull::Camera& camera_;
  glm::dvec2 eye_;  // In samples.
  double detail_;
  double altitude_ = 0;  // The same for all nodes, which keeps neighbours alike.
};

}  // namespace

std::vector<Patch> ChoosePatches(const TerrainTextures& terrain, const vicinity::cull::Camera& camera,
                                 double detail) {
  std::vector<Patch> patches;
  const TerrainGrid& grid = terrain.grid();
  if (grid.levels == 0) return patches;
  const Chooser chooser(terrain, camera, detail);
  // The roots are the regions of the coarsest level.
  const int shift = grid.region_shift + grid.levels - 1;
  for (int z = grid.first.y >> shift; z <= (grid.last.y - 1) >> shift; ++z) {
    for (int x = grid.first.x >> shift; x <= (grid.last.x - 1) >> shift; ++x)
      chooser.Visit({{x, z}, shift - kPatchShift}, patches);
  }
  return patches;
}

}  // namespace game
