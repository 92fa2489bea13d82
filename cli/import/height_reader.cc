#include "cli/import/height_reader.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "cli/output.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

constexpr int64_t kSamplesAtOnce = 1 << 18;
constexpr float kHole = std::numeric_limits<float>::quiet_NaN();

// The usual void markers that no ground could have: the least 16-bit integer, and the ends of float32.
bool IsVoidMarker(double value) { return value == -32768 || std::abs(value) > 3e38; }

}  // namespace

absl::StatusOr<HeightReader> HeightReader::Make(Raster& raster, const TerrainOptions& options) {
  const RasterInfo& info = raster.info();
  if (options.encoding != HeightEncoding::kNone && (info.channels != 3 || info.integer_bits != 8)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%s is not an 8-bit RGB image, so its heights cannot be packed in one. Leave out --encoding.",
        options.files[0]));
  }
  return HeightReader(raster, options);
}

HeightReader::HeightReader(Raster& raster, const TerrainOptions& options)
    : raster_(&raster), options_(options) {
  const RasterInfo& info = raster.info();
  const bool integer = info.integer_bits > 0;
  if (options.height_range) {
    const double least = integer && info.is_signed ? -std::ldexp(1, info.integer_bits - 1) : 0;
    const double span = integer ? std::ldexp(1, info.integer_bits) - 1 : 1;
    scale_ = (options.height_range->y - options.height_range->x) / span;
    offset_ = options.height_range->x - least * scale_;
  } else if (options.encoding == HeightEncoding::kNone) {
    scale_ = info.scale * info.metres_per_unit.value_or(1);
    offset_ = info.offset * info.metres_per_unit.value_or(1);
  }
  scale_ *= options.height_scale.value_or(1);
  offset_ *= options.height_scale.value_or(1);
  if (options.nodata) {
    const bool round =
        info.single_precision && std::abs(*options.nodata) <= std::numeric_limits<float>::max();
    nodata_ = round ? static_cast<float>(*options.nodata) : *options.nodata;
  }
  // When a type's whole range is mapped, its least value is a height like any other.
  guess_voids_ = !options.keep_voids && !(integer && options.height_range);
}

int64_t HeightReader::rows_at_once() const {
  return std::max<int64_t>(1, kSamplesAtOnce / raster_->info().width);
}

absl::Status HeightReader::Read(int64_t first_row, std::span<float> heights) {
  const RasterInfo& info = raster_->info();
  while (!heights.empty()) {
    const int64_t count = std::min(rows_at_once(), std::ssize(heights) / info.width);
    VIC_RETURN_IF_ERROR(raster_->Read(first_row, count, rows_));
    for (int64_t i = 0; i < count * info.width; ++i) {
      const double* sample = &rows_.values[i * info.channels];
      if (info.channels == 3 && (sample[0] != sample[1] || sample[0] != sample[2])) ++survey_.coloured;
      heights[i] = Height(Decode(sample), rows_.valid[i] != 0);
    }
    for (int64_t row = 0; row < count && info.georeference.east_first; ++row) {
      std::ranges::reverse(heights.subspan(row * info.width, info.width));
    }
    first_row += count;
    heights = heights.subspan(count * info.width);
  }
  return absl::OkStatus();
}

double HeightReader::Decode(const double* channels) const {
  if (options_.encoding == HeightEncoding::kNone) return channels[0];
  const double packed = channels[0] * 65536 + channels[1] * 256 + channels[2];
  return options_.encoding == HeightEncoding::kTerrarium ? packed / 256 - 32768 : (packed - 100000) / 10;
}

float HeightReader::Height(double value, bool valid) {
  if ((valid || options_.keep_voids) && value != nodata_ && !std::isnan(value)) {
    const double metres = value * scale_ + offset_;
    if (!(std::abs(metres) <= std::numeric_limits<float>::max())) {
      ++survey_.infinite;
    } else if (guess_voids_ && IsVoidMarker(value)) {
      ++survey_.undeclared;
      survey_.undeclared_value = value;
    } else {
      const auto height = static_cast<float>(metres);
      survey_.min = std::min(survey_.min, height);
      survey_.max = std::max(survey_.max, height);
      return height;
    }
  }
  ++survey_.holes;
  return kHole;
}

std::vector<std::string> HeightReader::Warnings() const {
  const RasterInfo& info = raster_->info();
  const bool plain = options_.encoding == HeightEncoding::kNone;
  const bool scaled = options_.height_range || options_.height_scale;
  std::vector<std::string> warnings;
  if (survey_.undeclared > 0) {
    warnings.push_back(
        absl::StrFormat("%g is not declared as nodata, but was taken as a hole in %s. To keep it as a "
                        "height, give --nodata none.",
                        survey_.undeclared_value, FormatCount(survey_.undeclared, "sample")));
  }
  if (survey_.infinite > 0) {
    warnings.push_back(absl::StrFormat("an infinite height was taken as a hole in %s.",
                                       FormatCount(survey_.infinite, "sample")));
  }
  if (!options_.keep_voids && (survey_.min == -9999 || survey_.min == -99999 || survey_.min == -32767)) {
    warnings.push_back(
        absl::StrFormat("the lowest height is exactly %g. If that marks a void, give --nodata %g.",
                        survey_.min, survey_.min));
  }
  if (plain && survey_.coloured > 0) {
    warnings.emplace_back(
        "it is in colour, and only red was used. For a web elevation tile, give --encoding terrarium or "
        "terrain-rgb.");
  } else if (plain && info.integer_bits > 0 && info.integer_bits <= 8) {
    warnings.push_back(absl::StrFormat(
        "its %d-bit samples make steps of %.3g m, so slopes will be terraced. Export 16 bits if you can.",
        info.integer_bits, std::abs(scale_)));
  }
  if (plain && !scaled && survey_.max - survey_.min > 20000 && survey_.min >= 0) {
    warnings.push_back(absl::StrFormat(
        "its values were taken as metres, and reach %g. If they are not, give --height-range LO,HI.",
        survey_.max));
  }
  if (!scaled && info.integer_bits == 0 && survey_.min >= 0 && survey_.min < survey_.max &&
      survey_.max <= 1) {
    warnings.emplace_back(
        "all its heights are from 0 to 1 m. If they are fractions, give --height-range LO,HI.");
  }
  if (plain && !scaled && !info.metres_per_unit && info.georeference.metres_per_map_unit != 1) {
    warnings.push_back(absl::StrFormat(
        "its map is not in metres, but its heights were taken to be. If they are in the map's unit, give "
        "--height-scale %.7g.",
        info.georeference.metres_per_map_unit));
  }
  return warnings;
}

}  // namespace vicinity::cli
