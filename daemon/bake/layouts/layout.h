// The street plans of districts. To add one, write a LayoutMaker in a file of its own and list it in
// layout.cc.
//
// A plan covers the whole plane, in metres. The district turns it by its angle and cuts it to its plot.
#pragma once

#include <cstdint>
#include <glm/ext/vector_int2_sized.hpp>
#include <glm/vec2.hpp>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "daemon/bake/placer.h"

namespace vicinity {

// From one junction to the next. It bends gently if at all.
struct Street {
  std::vector<glm::dvec2> line;  // Along its middle.
  // 0 or 1. Streets that meet differ in it, unless one goes straight on from the other.
  int course = 0;
  // Whether it paves the junction at that end. Of two streets of one course, only one may.
  bool paves_start = false;
  bool paves_end = false;
};

// Lots side by side along a street. Each is as wide as its building needs, and at least the district's lot
// width.
struct LotRow {
  // The street's middle. Where it runs along +X, the lots are towards +Z.
  std::vector<glm::dvec2> line;
  // The most by which a lot is wider (a share), and its building further back (metres) and askew (radians).
  double spread = 0;
  double stagger = 0;
  double skew = 0;
};

struct Block {
  // The outlines of a plan's blocks do not overlap, and all streets run along them.
  std::vector<glm::dvec2> outline;
  // Metres that buildings keep from the outline beyond half a street's width, for the corners of paving in
  // bends.
  double verge = 0;
  // Each street belongs to one block.
  std::vector<Street> streets;
  // An earlier row takes the room that two would share.
  std::vector<LotRow> rows;
};

// Any thread.
class Layout {
 public:
  virtual ~Layout() = default;
  // The block of a cell lies from cell * pitch to (cell + 1) * pitch, give or take `wander` along each axis.
  virtual glm::dvec2 pitch() const = 0;
  virtual double wander() const = 0;
  // A function of the cell, the district and the dice alone.
  virtual Block BlockAt(const glm::i64vec2& cell) const = 0;
};

// `district` is valid.
using LayoutMaker = std::unique_ptr<Layout>(const v1::District& district, const Dice& dice);

// InvalidArgument, listing the layouts, if there is none of the name that the placement's district gives.
absl::StatusOr<std::unique_ptr<Layout>> MakeLayout(const v1::Placement& placement, const Dice& dice);

}  // namespace vicinity
