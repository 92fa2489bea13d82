#include "daemon/instances/terrain_ground.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/geometric.hpp>

#include "proto/cell_rise.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

constexpr size_t kMostBytes = 32 << 20;

}  // namespace

std::optional<Surface> TerrainGround::At(const glm::dvec2& point) {
  if (terrain_ == nullptr || !status_.ok()) return std::nullopt;
  const Grid& grid = terrain_->grid();
  const glm::dvec2 sample = (point - grid.origin) / grid.spacing;
  glm::i64vec2 cell;
  for (int axis = 0; axis < 2; ++axis) {
    const int64_t last = grid.first[axis] + grid.size[axis] - 1;
    if (!(sample[axis] >= static_cast<double>(grid.first[axis]) && sample[axis] <= static_cast<double>(last)))
      return std::nullopt;
    cell[axis] = std::min(static_cast<int64_t>(std::floor(sample[axis])), last - 1);
  }
  if (bytes_ > kMostBytes) {
    strips_.clear();
    bytes_ = 0;
  }
  const int shift = std::countr_zero(static_cast<unsigned>(grid.region_size));
  const RegionId region = RegionAt(0, cell[0] >> shift, cell[1] >> shift);
  const glm::i64vec2 within = cell & int64_t{grid.region_size - 1};
  const float* upper = Row(region, within[1]) + within[0];
  const float* lower = Row(region, within[1] + 1) + within[0];
  const glm::dvec2 share = sample - glm::dvec2(cell);
  const double height = CellHeight(upper[0], upper[1], lower[0], lower[1], share[0], share[1]);
  if (std::isnan(height)) return std::nullopt;
  const glm::dvec2 rise = CellRise(upper, lower, share[0], share[1]) / grid.spacing;
  // On the rim of a hole there is ground but no triangle.
  if (std::isnan(rise[0] + rise[1])) return Surface{height};
  return Surface{height, glm::normalize(glm::dvec3(-rise[0], 1, -rise[1]))};
}

const float* TerrainGround::Row(const RegionId& region, int64_t row) {
  const int size = terrain_->grid().region_size;
  const int strip = std::min(static_cast<int>(row / kStripRows), StripCount(size) - 1);
  std::vector<std::byte>& rows = strips_[{region.x, region.z, strip}];
  if (rows.empty()) {
    absl::StatusOr<std::vector<std::byte>> read = Read(region, strip);
    status_.Update(read.status());
    rows = read.ok() ? *std::move(read) : std::vector<std::byte>(terrain_->format().Shape(0, strip).bytes());
    bytes_ += rows.size();
  }
  return reinterpret_cast<const float*>(rows.data()) + (row - strip * kStripRows) * (size + 1);
}

absl::StatusOr<std::vector<std::byte>> TerrainGround::Read(const RegionId& region, int strip) const {
  const Rect span = SpanOf(terrain_->grid(), region);
  const Range rows = StripRows(terrain_->grid().region_size, strip);
  const Rect rect = {span.x, {span.z.first + rows.first, span.z.first + rows.last}};
  // That reads the neighbours too, for the edges.
  if (terrain_->Touches(region)) {
    VIC_ASSIGN_OR_RETURN(Plane edited, terrain_->ReadSamples(0, rect));
    return std::move(edited.bytes);
  }
  const StoredTerrain& base = terrain_->base();
  Plane plane(base.format().layers[0], rect);
  VIC_ASSIGN_OR_RETURN(const RecordPtr record, base.ReadRecord(region));
  if (record != nullptr)
    VIC_RETURN_IF_ERROR(DecodeStripOf(base.format(), *record, 0, strip, base.payloads(), plane.bytes.data()));
  return std::move(plane.bytes);
}

uint64_t GroundDigest(const TerrainView* terrain, const MapRect& rect) {
  if (terrain == nullptr) return 0;
  const Grid& grid = terrain->grid();
  const auto samples = [&](int axis) {
    const auto index = [&](double metres) {
      return static_cast<int64_t>(std::clamp<double>((metres - grid.origin[axis]) / grid.spacing[axis],
                                                     -kMaxSampleIndex, kMaxSampleIndex));
    };
    return Range{index(rect.min[axis]) - 1, index(rect.max[axis]) + 1}.Intersect(grid.Samples(axis, 0));
  };
  const Rect within = {samples(0), samples(1)};
  if (within.empty()) return 0;
  const store::TerrainRecord& base = terrain->base().record();
  const std::array<int64_t, 7> inputs = {static_cast<int64_t>(base.generation()),
                                         static_cast<int64_t>(base.commits()),
                                         static_cast<int64_t>(terrain->edits().patches.Digest(within)),
                                         within.x.first,
                                         within.x.last,
                                         within.z.first,
                                         within.z.last};
  return Hash64(AsBytes(std::span(inputs)));
}

MapRect GroundOver(const Grid& grid, const Rect& samples) {
  const Rect cells = samples.Grown(1);
  return {grid.origin + glm::dvec2(cells.x.first, cells.z.first) * grid.spacing,
          grid.origin + glm::dvec2(cells.x.last, cells.z.last) * grid.spacing};
}

}  // namespace vicinity
