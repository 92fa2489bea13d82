#include "daemon/survey/relief.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/geometric.hpp>
#include <map>

#include "proto/status_macros.h"

namespace vicinity::survey {
namespace {

constexpr float kNoRegion = -std::numeric_limits<float>::infinity();

// Where the middle of a column or a row of pixels lies in its region.
struct Spot {
  int pixel = 0;
  int64_t cell = 0;
  double share = 0;
  int64_t finest_region = 0;
};

// By region. Those past the edge of the data are left out.
std::map<int64_t, std::vector<Spot>> SpotsAlong(const Grid& grid, int level, const Pixels& pixels, int axis) {
  const int shift = std::countr_zero(static_cast<unsigned>(grid.region_size));
  const Range data = grid.Samples(axis, 0);
  std::map<int64_t, std::vector<Spot>> spots;
  for (int pixel = 0; pixel < pixels.count[axis]; ++pixel) {
    const double sample = (pixels.Middle(pixel, pixel)[axis] - grid.origin[axis]) / grid.spacing[axis];
    if (sample < static_cast<double>(data.first) || sample >= static_cast<double>(data.last)) continue;
    const auto finest = static_cast<int64_t>(std::floor(sample));
    const int64_t cell = finest >> level;
    const auto low = static_cast<double>(grid.SamplePosition(axis, level, cell));
    const auto high = static_cast<double>(grid.SamplePosition(axis, level, cell + 1));
    spots[cell >> shift].push_back(
        {pixel, cell & (grid.region_size - 1), (sample - low) / (high - low), finest >> shift});
  }
  return spots;
}

// Tells holes from missing regions, which a coarse level shows alike.
class Presence {
 public:
  explicit Presence(const TerrainView& terrain) : terrain_(terrain) {}

  // From `level` down, so that a wide void takes few reads.
  absl::StatusOr<bool> Has(int64_t x, int64_t z, int level) {
    for (; level >= 0; --level) {
      const RegionId id = RegionAt(level, x >> level, z >> level);
      const auto [known, added] = known_.try_emplace(id, false);
      if (added) {
        VIC_ASSIGN_OR_RETURN(const RecordPtr record, terrain_.Resolve(id));
        known->second = record != nullptr;
      }
      if (!known->second) return false;
    }
    return true;
  }

 private:
  const TerrainView& terrain_;
  absl::flat_hash_map<RegionId, bool> known_;
};

}  // namespace

Pixels Pixels::Over(const MapRect& bounds, int size) {
  Pixels pixels;
  pixels.metres = std::max(bounds.size()[0], bounds.size()[1]) / size;
  pixels.count = glm::clamp(glm::ivec2(glm::ceil(bounds.size() / pixels.metres)), size / 4, size);
  pixels.min = bounds.centre() - glm::dvec2(pixels.count) * (pixels.metres / 2);
  return pixels;
}

Relief::Relief(const Pixels& pixels) : pixels_(pixels), heights_(pixels.size(), kNoRegion) {}

absl::StatusOr<Relief> Relief::Read(const TerrainView* terrain, const Pixels& pixels, Pace& pace) {
  Relief relief(pixels);
  if (terrain == nullptr) return relief;
  const Grid& grid = terrain->grid();
  const double samples = pixels.metres / std::min(grid.spacing[0], grid.spacing[1]);
  const int level = relief.level_ = std::clamp(std::ilogb(samples), 0, grid.LevelCount() - 1);
  const auto columns = SpotsAlong(grid, level, pixels, 0);
  constexpr std::array<uint32_t, 1> kHeightsOnly = {0};
  for (const auto& [region_z, rows] : SpotsAlong(grid, level, pixels, 1)) {
    for (const auto& [region_x, spots] : columns) {
      VIC_RETURN_IF_ERROR(pace.Check());
      VIC_ASSIGN_OR_RETURN(const RecordPtr record, terrain->Resolve(RegionAt(level, region_x, region_z),
                                                                    [&] { return !pace.Check().ok(); }));
      if (record == nullptr) continue;
      VIC_ASSIGN_OR_RETURN(const RegionSamples region, DecodeRegion(terrain->format(), *record, kHeightsOnly,
                                                                    terrain->base().payloads()));
      Presence presence(*terrain);
      for (const Spot& z : rows) {
        for (const Spot& x : spots) {
          const float* upper = region.heights() + z.cell * grid.side() + x.cell;
          const float* lower = upper + grid.side();
          float& height = relief.heights_[pixels.IndexOf({x.pixel, z.pixel})] =
              static_cast<float>(CellHeight(upper[0], upper[1], lower[0], lower[1], x.share, z.share));
          if (!std::isnan(height)) continue;
          VIC_ASSIGN_OR_RETURN(const bool present, presence.Has(x.finest_region, z.finest_region, level - 1));
          if (!present) height = kNoRegion;
        }
      }
    }
  }
  return relief;
}

std::optional<Surface> Relief::At(const glm::dvec2& point) {
  const glm::ivec2 pixel = pixels_.At(point);
  const float height = heights_[pixels_.IndexOf(pixel)];
  if (!std::isfinite(height)) return std::nullopt;
  glm::dvec2 rise(0);
  for (int axis = 0; axis < 2; ++axis) {
    glm::ivec2 next = pixel;
    const int step = pixel[axis] + 1 < pixels_.count[axis] ? 1 : -1;
    next[axis] += step;
    if (const float other = heights_[pixels_.IndexOf(next)]; std::isfinite(other))
      rise[axis] = (other - height) / (step * pixels_.metres);
  }
  return Surface{height, glm::normalize(glm::dvec3(-rise[0], 1, -rise[1]))};
}

}  // namespace vicinity::survey
