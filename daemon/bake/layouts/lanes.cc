// A village: a lattice of lanes, bent by smooth noise, with some left out and loose lots along the rest.

#include <algorithm>
#include <glm/common.hpp>
#include <glm/trigonometric.hpp>

#include "daemon/bake/layouts/layout.h"

namespace vicinity {
namespace {

// Both in blocks. Noise changes by at most 3 * height / length over a block. While those sum to less than 1,
// bending folds nothing over, so blocks cannot overlap.
struct Wave {
  double length;
  double height;
};
constexpr Wave kWaves[] = {{1.7, 0.33}, {0.61, 0.07}};

constexpr int kPiecesPerLane = 12;
// The share of junctions that lack one of the two lanes that start there.
constexpr double kThinning = 0.5;

class Lanes final : public Layout {
 public:
  Lanes(const v1::District& district, const Dice& dice)
      : pitch_(glm::dvec2(district.block_width(), district.block_depth()) + district.street_width()),
        least_size_(std::min(district.block_width(), district.block_depth())),
        verge_(0.1 * district.street_width()),
        stagger_(std::min(0.25 * district.lot_width(), 0.1 * least_size_)),
        bends_(dice.With(0)),
        gaps_(dice.With(1)) {}

  glm::dvec2 pitch() const override { return pitch_; }
  double wander() const override { return least_size_ * (kWaves[0].height + kWaves[1].height); }

  Block BlockAt(const glm::i64vec2& cell) const override {
    Block block;
    block.verge = verge_;
    // Around the block: the last two sides run against their lanes.
    const glm::i64vec2 starts[] = {cell, cell + Step(0), cell + Step(1), cell};
    for (int side = 0; side < 4; ++side) {
      const int course = side % 2;
      std::vector<glm::dvec2> line = Lane(starts[side], course);
      const bool exists = Exists(starts[side], course);
      if (exists && starts[side] == cell)
        block.streets.push_back({.line = line,
                                 .course = course,
                                 .paves_start = true,
                                 .paves_end = !Exists(cell + Step(course), course)});
      if (side >= 2) std::ranges::reverse(line);
      block.outline.insert(block.outline.end(), line.begin(), line.end() - 1);
      if (exists)
        block.rows.push_back(
            {.line = std::move(line), .spread = 0.3, .stagger = stagger_, .skew = glm::radians(6.0)});
    }
    return block;
  }

 private:
  static glm::i64vec2 Step(int course) { return {1 - course, course}; }

  // One lane at least leads on from each junction, so none is cut off.
  bool Exists(const glm::i64vec2& start, int course) const {
    const double luck = gaps_.With(start[0]).With(start[1]).Unit();
    return (course == 0 ? luck : 1 - luck) >= kThinning / 2;
  }

  std::vector<glm::dvec2> Lane(const glm::i64vec2& start, int course) const {
    std::vector<glm::dvec2> line(kPiecesPerLane + 1);
    for (int i = 0; i <= kPiecesPerLane; ++i) {
      glm::dvec2 point(start);
      point[course] += static_cast<double>(i) / kPiecesPerLane;
      // One axis after the other, so that each move can be undone.
      for (int axis = 0; axis < 2; ++axis) point[axis] += Noise(point, axis) * least_size_ / pitch_[axis];
      line[i] = point * pitch_;
    }
    return line;
  }

  double Noise(const glm::dvec2& point, int axis) const {
    double sum = 0;
    for (int wave = 0; wave < 2; ++wave) {
      const glm::dvec2 scaled = point / kWaves[wave].length;
      const glm::i64vec2 knot(glm::floor(scaled));
      const glm::dvec2 share = glm::smoothstep(0.0, 1.0, scaled - glm::dvec2(knot));
      const Dice dice = bends_.With(2 * wave + axis);
      const auto column = [&](int64_t x) {
        const Dice own = dice.With(x);
        return glm::mix(own.With(knot[1]).Between(-1, 1), own.With(knot[1] + 1).Between(-1, 1), share[1]);
      };
      sum += kWaves[wave].height * glm::mix(column(knot[0]), column(knot[0] + 1), share[0]);
    }
    return sum;
  }

  const glm::dvec2 pitch_;
  const double least_size_;
  const double verge_;
  const double stagger_;
  const Dice bends_;
  const Dice gaps_;
};

}  // namespace

std::unique_ptr<Layout> MakeLanes(const v1::District& district, const Dice& dice) {
  return std::make_unique<Lanes>(district, dice);
}

}  // namespace vicinity
