#include "daemon/bake/pyramid.h"

#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "proto/status_macros.h"

namespace vicinity {
namespace {

// How a region's samples relate, along one axis, to the 2N + 1 finer samples of its children.
class AxisMap {
 public:
  AxisMap(const Grid& grid, int axis, const RegionId& id) : size_(grid.region_size) {
    const int64_t start = int64_t{axis == 0 ? id.x : id.z} * size_;
    const Range coarse = grid.Samples(axis, id.level);
    const Range fine = grid.Samples(axis, id.level - 1);
    coarse_ = Range{coarse.first - start, coarse.last - start}.Intersect({0, size_});
    fine_ = Range{fine.first - 2 * start, fine.last - 2 * start}.Intersect({0, 2 * size_});
    fractions_.resize(2 * size_ + 1);
    for (int64_t i = fine_.first; i <= fine_.last; ++i) {
      const int64_t low = grid.SamplePosition(axis, id.level, start + Cell(i));
      const int64_t high = grid.SamplePosition(axis, id.level, start + Cell(i) + 1);
      const int64_t here = grid.SamplePosition(axis, id.level - 1, 2 * start + i);
      fractions_[i] = static_cast<double>(here - low) / static_cast<double>(high - low);
    }
  }

  // The samples that hold data.
  const Range& coarse() const { return coarse_; }
  const Range& fine() const { return fine_; }
  // The finer sample that stands where coarse sample `i` does.
  int64_t Source(int64_t i) const { return std::clamp(2 * i, fine_.first, fine_.last); }
  // The coarse cell that holds finer sample `i`, and how far along the cell it is.
  int64_t Cell(int64_t i) const { return std::clamp(i / 2, coarse_.first, coarse_.last - 1); }
  double Fraction(int64_t i) const { return fractions_[i]; }
  bool CutShort(int64_t cell) const { return fractions_[2 * cell + 1] != 0.5; }
  // The cells that are surely two equal finer ones: all but the first and the last.
  Range inner() const { return {coarse_.first + 1, coarse_.last - 2}; }

 private:
  int64_t size_;
  Range coarse_;
  Range fine_;
  std::vector<double> fractions_;
};

// The heights of all four children.
struct FineHeights {
  explicit FineHeights(int region_size) : side(2 * region_size + 1), values(side * side, NAN) {}

  float At(int64_t x, int64_t z) const {
    return x < 0 || z < 0 || x >= side || z >= side ? NAN : values[z * side + x];
  }

  // On the region's edge only the pair along the edge exists, so the neighbour comes to the same result.
  float Closed(int64_t x, int64_t z) const {
    if (!std::isnan(At(x, z))) return At(x, z);
    const float across = At(x - 1, z) / 2 + At(x + 1, z) / 2;
    const float along = At(x, z - 1) / 2 + At(x, z + 1) / 2;
    return !std::isnan(across) ? across : !std::isnan(along) ? along : NAN;
  }

  int64_t side;
  std::vector<float> values;
};

void TakeChild(const Grid& grid, const std::array<AxisMap, 2>& axes, int quadrant, const RegionSamples& child,
               FineHeights& fine, RegionSamples& region) {
  const int64_t size = grid.region_size;
  const int64_t side = grid.side();
  const int64_t left = (quadrant & 1) * size;
  const int64_t top = (quadrant >> 1) * size;
  // Two children share a line, and one that has a region missing beside that has blanks on it. They give way.
  for (int64_t z = 0; z < side; ++z) {
    const float* from = child.heights() + z * side;
    float* to = &fine.values[(top + z) * fine.side + left];
    for (int64_t x = 0; x < side; ++x) to[x] = std::isnan(from[x]) ? to[x] : from[x];
  }
  for (size_t layer = 1; layer < region.layers.size(); ++layer) {
    const size_t bytes = region.layers[layer].size() / (side * side);
    for (int64_t z = axes[1].coarse().first; z <= axes[1].coarse().last; ++z) {
      const int64_t row = axes[1].Source(z) - top;
      if (row < 0 || row > size) continue;
      for (int64_t x = axes[0].coarse().first; x <= axes[0].coarse().last; ++x) {
        const int64_t column = axes[0].Source(x) - left;
        if (column < 0 || column > size) continue;
        const std::byte* from = &child.layers[layer][(row * side + column) * bytes];
        const bool shared = row == 0 || column == 0 || row == size || column == size;
        if (shared && std::all_of(from, from + bytes, [](std::byte part) { return part == std::byte{0}; }))
          continue;
        std::memcpy(&region.layers[layer][(z * side + x) * bytes], from, bytes);
      }
    }
  }
  region.min_height = std::fmin(region.min_height, child.min_height);
  region.max_height = std::fmax(region.max_height, child.max_height);
  region.error = std::max(region.error, child.error);
}

// The farthest that a finer row is from the line between `upper` and `lower`, over cells that are not cut
// short. For a row that the coarse level has too, both are that row.
double RowDeviation(const float* upper, const float* lower, const float* fine, const Range& cells) {
  double on_edge = 0;
  double in_middle = 0;
  for (int64_t cell = cells.first; cell <= cells.last; ++cell) {
    const double edge = std::abs((double{upper[cell]} + lower[cell]) / 2 - fine[2 * cell]);
    const double middle = std::abs((double{upper[cell]} + lower[cell + 1]) / 2 - fine[2 * cell + 1]);
    // Written so that a NaN loses.
    on_edge = edge > on_edge ? edge : on_edge;
    in_middle = middle > in_middle ? middle : in_middle;
  }
  return std::max(on_edge, in_middle);
}

// A bound on how far the children's surface is from the region's. Where each coarse triangle is four finer
// ones, the farthest point is a finer sample. In a cell that the edge of the data cuts short the diagonals
// cross, which adds at most the finer cell's twist.
double Deviation(const Grid& grid, const std::array<AxisMap, 2>& axes, const FineHeights& fine,
                 const RegionSamples& region) {
  double worst = 0;
  double twist = 0;
  for (int64_t z = axes[1].fine().first; z <= axes[1].fine().last; ++z) {
    const float* upper = region.heights() + axes[1].Cell(z) * grid.side();
    const float* lower = upper + grid.side();
    const Range plain = axes[1].inner().Contains(axes[1].Cell(z)) ? axes[0].inner() : Range{};
    worst =
        std::max(worst, RowDeviation(upper, z % 2 == 0 ? upper : lower, &fine.values[z * fine.side], plain));
    for (int64_t x = axes[0].fine().first; x <= axes[0].fine().last; ++x) {
      if (!plain.empty() && x == 2 * plain.first) x = 2 * plain.last + 2;
      const int64_t cell = axes[0].Cell(x);
      const double height = CellHeight(upper[cell], upper[cell + 1], lower[cell], lower[cell + 1],
                                       axes[0].Fraction(x), axes[1].Fraction(z));
      if (const double gap = std::abs(height - fine.At(x, z)); gap > worst) worst = gap;
      if (axes[0].CutShort(cell) || axes[1].CutShort(axes[1].Cell(z))) {
        twist = std::fmax(
            twist, std::abs(fine.At(x, z) - fine.At(x + 1, z) - fine.At(x, z + 1) + fine.At(x + 1, z + 1)));
      }
    }
  }
  return worst + twist;
}

}  // namespace

absl::StatusOr<std::optional<RegionSamples>> BakeRegion(const Grid& grid, std::span<const LayerSpec> layers,
                                                        const RegionId& id, const RegionReader& read) {
  const std::array<AxisMap, 2> axes = {AxisMap(grid, 0, id), AxisMap(grid, 1, id)};
  RegionSamples region(grid, layers);
  FineHeights fine(grid.region_size);
  bool any = false;
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    VIC_ASSIGN_OR_RETURN(const std::optional<RegionSamples> child, read(id.Child(quadrant)));
    if (child) TakeChild(grid, axes, quadrant, *child, fine, region);
    any = any || child;
  }
  if (!any) return std::nullopt;

  for (int64_t z = axes[1].coarse().first; z <= axes[1].coarse().last; ++z) {
    for (int64_t x = axes[0].coarse().first; x <= axes[0].coarse().last; ++x) {
      region.heights()[z * grid.side() + x] = fine.Closed(axes[0].Source(x), axes[1].Source(z));
    }
  }
  region.error += static_cast<float>(Deviation(grid, axes, fine, region));
  return region;
}

}  // namespace vicinity
