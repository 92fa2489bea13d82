#include "cli/population/mask.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/import/formats/gdal_raster.h"
#include "cli/import/georeference.h"
#include "proto/box.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

constexpr int64_t kMaxSide = 32768;
constexpr int64_t kPixelsAtOnce = 1 << 18;

// In the world, the outer corners of an image's first pixel and of its last.
struct Corners {
  glm::dvec2 first;
  glm::dvec2 last;
};

absl::StatusOr<Corners> FindCorners(const MaskSpec& spec, const RasterInfo& info,
                                    const std::optional<Site>& site) {
  if (spec.bounds) return Corners{spec.bounds->min, spec.bounds->max};
  if (!site) {
    return absl::FailedPreconditionError(absl::StrCat(
        spec.file,
        " would lie over the terrain, and there is none. Add a [terrain], or say where it lies, as "
        "in bounds = [[0, 0], [900, 700]]."));
  }
  const glm::i64vec2 size(info.width, info.height);
  if (info.placement && site->map) {
    const auto& [t, system] = *info.placement;
    const glm::dvec2 start(t[0], t[3]);
    const glm::dvec2 first = site->ToWorld(*site->map, start);
    const glm::dvec2 across =
        site->ToWorld(*site->map, start + glm::dvec2(t[1], t[4]) * static_cast<double>(size.x)) - first;
    const glm::dvec2 down =
        site->ToWorld(*site->map, start + glm::dvec2(t[2], t[5]) * static_cast<double>(size.y)) - first;
    const bool square =
        std::abs(across.y) <= 1e-6 * std::abs(across.x) && std::abs(down.x) <= 1e-6 * std::abs(down.y);
    if (square && (system.empty() || site->map->crs.empty() || AreSameSystem(system, site->map->crs)))
      return Corners{first, first + across + down};
    return absl::InvalidArgumentError(
        absl::StrCat(spec.file, " is turned against the terrain, or has another coordinate system (",
                     SystemName(system), "). Reproject it with gdalwarp, or say where it lies with bounds."));
  }
  // With a pixel for each sample, each is centred on its sample.
  const glm::dvec2 margin = size == site->grid.size ? site->grid.spacing / 2.0 : glm::dvec2(0);
  return Corners{site->bounds().min - margin, site->bounds().max + margin};
}

// Compares pixels with the colour, and remembers how near the others came.
class Matcher {
 public:
  Matcher(const MaskSpec& spec, const RasterInfo& info)
      : spec_(spec),
        channels_(info.channels),
        full_(info.integer_bits > 0 ? std::ldexp(1, info.integer_bits - (info.is_signed ? 1 : 0)) - 1 : 1) {}

  bool Matches(const RasterRows& rows, size_t pixel) {
    const auto value = [&](size_t channel) { return rows.values[pixel * channels_ + channel] * 255 / full_; };
    const bool solid = rows.valid[pixel] != 0 && (channels_ < 4 || value(3) > 0);
    double distance = 0;
    for (size_t channel = 0; channel < 3; ++channel)
      distance = std::max(std::abs(value(channels_ >= 3 ? channel : 0) - spec_.colour[channel]), distance);
    if (spec_.colour.size() == 4) {
      const double alpha = channels_ == 4 ? value(3) : solid ? 255 : 0;
      distance = std::max(distance, std::abs(alpha - spec_.colour[3]));
    } else if (!solid) {
      hidden_ = hidden_ || distance <= spec_.tolerance;
      return false;
    }
    for (size_t channel = 0; distance < nearest_ && channel < 3; ++channel)
      nearest_colour_[channel] = std::round(value(channels_ >= 3 ? channel : 0));
    nearest_ = std::min(nearest_, distance);
    return distance <= spec_.tolerance;
  }

  // If none has matched.
  std::string Advice() const {
    if (hidden_) return " Those of that colour are transparent. To take them, give alpha as a fourth number.";
    return std::isfinite(nearest_)
               ? absl::StrFormat(
                     " Channels run from 0 to 255. The nearest is [%s], which needs tolerance = %g.",
                     absl::StrJoin(nearest_colour_, ", "), std::ceil(nearest_))
               : "";
  }

 private:
  const MaskSpec& spec_;
  size_t channels_;
  double full_;  // The value of a channel at its brightest.
  double nearest_ = kInfinity;
  std::array<double, 3> nearest_colour_{};
  bool hidden_ = false;
};

}  // namespace

absl::StatusOr<v1::Mask> ReadMask(const MaskSpec& spec, const std::optional<Site>& site,
                                  std::vector<std::string>& warnings) {
  const absl::StatusOr<std::unique_ptr<Raster>> raster = OpenGdalRaster(spec.file);
  if (absl::IsUnimplemented(raster.status()))
    return absl::InvalidArgumentError(spec.file +
                                      " is no image that Vicinity reads. Save it as PNG or TIFF.");
  VIC_RETURN_IF_ERROR(raster.status());
  const RasterInfo& info = (*raster)->info();
  if (std::max(info.width, info.height) > kMaxSide) {
    return absl::InvalidArgumentError(
        absl::StrFormat("%s has %d x %d pixels, and the limit is %d a side. Scale it down.", spec.file,
                        info.width, info.height, kMaxSide));
  }
  VIC_ASSIGN_OR_RETURN(const Corners corners, FindCorners(spec, info, site));
  const bool flip_columns = corners.last.x < corners.first.x;
  const bool flip_rows = (corners.last.y < corners.first.y) != spec.flip_rows;
  v1::Mask mask;
  mask.set_x(std::min(corners.first.x, corners.last.x));
  mask.set_z(std::min(corners.first.y, corners.last.y));
  mask.set_pixel_x(std::abs(corners.last.x - corners.first.x) / static_cast<double>(info.width));
  mask.set_pixel_z(std::abs(corners.last.y - corners.first.y) / static_cast<double>(info.height));
  mask.set_width(info.width);
  mask.set_depth(info.height);
  const int64_t row_bytes = (info.width + 7) / 8;
  std::string& bits = *mask.mutable_bits();
  bits.resize(row_bytes * info.height);

  Matcher matcher(spec, info);
  RasterRows rows;
  const int64_t step = kPixelsAtOnce / info.width;
  for (int64_t top = 0; top < info.height; top += step) {
    const int64_t count = std::min(step, info.height - top);
    VIC_RETURN_IF_ERROR((*raster)->Read(top, count, rows));
    for (int64_t row = 0; row < count; ++row) {
      const int64_t j = flip_rows ? info.height - 1 - top - row : top + row;
      for (int64_t column = 0; column < info.width; ++column) {
        if (!matcher.Matches(rows, row * info.width + column)) continue;
        const int64_t i = flip_columns ? info.width - 1 - column : column;
        char& byte = bits[j * row_bytes + i / 8];
        byte = static_cast<char>(byte | 1 << i % 8);
      }
    }
  }
  if (CountPixels(mask) == 0) {
    warnings.push_back(absl::StrFormat("%s has no pixels within %g of the color [%s].%s", spec.file,
                                       spec.tolerance, absl::StrJoin(spec.colour, ", "), matcher.Advice()));
  }
  return mask;
}

uint64_t CountPixels(const v1::Mask& mask, const std::optional<Bounds>& bounds) {
  const glm::dvec2 size(mask.width(), mask.depth());
  const auto in_pixels = [&](const glm::dvec2& point) {
    const glm::dvec2 pixels =
        (point - glm::dvec2(mask.x(), mask.z())) / glm::dvec2(mask.pixel_x(), mask.pixel_z());
    return glm::clamp(pixels, glm::dvec2(0), size);
  };
  const glm::i64vec2 first(bounds ? glm::floor(in_pixels(bounds->min)) : glm::dvec2(0));
  const glm::i64vec2 end(bounds ? glm::ceil(in_pixels(bounds->max)) : size);
  const int64_t row_bytes = (int64_t{mask.width()} + 7) / 8;
  uint64_t count = 0;
  for (int64_t j = first.y; j < end.y; ++j) {
    for (int64_t i = first.x; i < end.x; i += 8 - i % 8) {
      const unsigned rest = static_cast<uint8_t>(mask.bits()[j * row_bytes + i / 8]) >> i % 8;
      count += std::popcount(end.x - i < 8 ? rest & ((1U << (end.x - i)) - 1) : rest);
    }
  }
  return count;
}

}  // namespace vicinity::cli
