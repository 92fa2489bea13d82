// Straight streets that cross at right angles, at uneven intervals.

#include <algorithm>

#include "daemon/bake/layouts/layout.h"

namespace vicinity {
namespace {

// The share of a block's size by which a street is off its even place, at most.
constexpr double kShift = 0.12;

class Grid final : public Layout {
 public:
  Grid(const v1::District& district, const Dice& dice)
      : size_(district.block_width(), district.block_depth()),
        pitch_(size_ + district.street_width()),
        dice_(dice) {}

  glm::dvec2 pitch() const override { return pitch_; }
  double wander() const override { return kShift * std::max(size_[0], size_[1]); }

  Block BlockAt(const glm::i64vec2& cell) const override {
    const glm::dvec2 a(Line(0, cell[0]), Line(1, cell[1]));
    const glm::dvec2 c(Line(0, cell[0] + 1), Line(1, cell[1] + 1));
    const glm::dvec2 b(c[0], a[1]);
    const glm::dvec2 d(a[0], c[1]);
    Block block{
        .outline = {a, b, c, d},
        .streets = {{.line = {a, b}, .course = 0, .paves_start = true}, {.line = {a, d}, .course = 1}},
        .rows = {{.line = {a, b}}, {.line = {c, d}}, {.line = {b, c}}, {.line = {d, a}}}};
    // The long sides get the corners.
    if (size_[1] > size_[0]) std::ranges::reverse(block.rows);
    return block;
  }

 private:
  double Line(int axis, int64_t index) const {
    return static_cast<double>(index) * pitch_[axis] +
           size_[axis] * dice_.With(axis).With(index).Between(-kShift, kShift);
  }

  const glm::dvec2 size_;
  const glm::dvec2 pitch_;
  const Dice dice_;
};

}  // namespace

std::unique_ptr<Layout> MakeGrid(const v1::District& district, const Dice& dice) {
  return std::make_unique<Grid>(district, dice);
}

}  // namespace vicinity
