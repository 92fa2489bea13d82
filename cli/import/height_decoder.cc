#include "cli/import/height_decoder.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/output.h"

namespace vicinity::cli {
namespace {

constexpr float kHole = std::numeric_limits<float>::quiet_NaN();

// The usual void markers that no ground could have: the least 16-bit integer, and the ends of float32.
bool IsVoidMarker(double value) { return value == -32768 || std::abs(value) > 3e38; }

}  // namespace

HeightDecoder::HeightDecoder(const RasterInfo& info, const TerrainOptions& options)
    : options_(&options),
      channels_(info.channels),
      integer_bits_(info.integer_bits),
      names_unit_(info.metres_per_unit.has_value()) {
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

void HeightDecoder::Decode(const RasterRows& rows, std::span<float> heights, HeightTally& tally) const {
  HeightTally local = tally;  // The compiler cannot tell that `heights` does not alias the original.
  for (size_t i = 0; i < heights.size(); ++i) {
    const double* sample = &rows.values[i * channels_];
    if (channels_ >= 3 && (std::abs(sample[0] - sample[1]) > 0 || std::abs(sample[0] - sample[2]) > 0))
      ++local.coloured;
    heights[i] = Height(Unpack(sample), rows.valid[i] != 0, local);
  }
  tally = local;
}

double HeightDecoder::Unpack(const double* channels) const {
  if (options_->encoding == HeightEncoding::kNone) return channels[0];
  const double packed = channels[0] * 65536 + channels[1] * 256 + channels[2];
  return options_->encoding == HeightEncoding::kTerrarium ? packed / 256 - 32768 : (packed - 100000) / 10;
}

inline float HeightDecoder::Height(double value, bool valid, HeightTally& tally) const {
  if ((valid || options_->keep_voids) && value != nodata_ && !std::isnan(value)) {
    const double metres = value * scale_ + offset_;
    if (!(std::abs(metres) <= std::numeric_limits<float>::max())) {
      ++tally.infinite;
    } else if (guess_voids_ && IsVoidMarker(value)) {
      ++tally.undeclared;
      tally.undeclared_value = value;
    } else {
      const auto height = static_cast<float>(metres);
      tally.min = std::min(tally.min, height);
      tally.max = std::max(tally.max, height);
      return height;
    }
  }
  return kHole;
}

std::vector<std::string> HeightDecoder::Warnings(const HeightTally& tally, double metres_per_map_unit) const {
  const bool plain = options_->encoding == HeightEncoding::kNone;
  std::vector<std::string> warnings;
  if (tally.undeclared > 0) {
    warnings.push_back(
        absl::StrFormat("%g is not declared as nodata, but was taken as a hole in %s. To keep it as a "
                        "height, give --nodata none.",
                        tally.undeclared_value, FormatCount(tally.undeclared, "sample")));
  }
  if (tally.infinite > 0) {
    warnings.push_back(absl::StrFormat("an infinite height was taken as a hole in %s.",
                                       FormatCount(tally.infinite, "sample")));
  }
  if (!options_->keep_voids && (tally.min == -9999 || tally.min == -99999 || tally.min == -32767)) {
    warnings.push_back(absl::StrFormat(
        "the lowest height is exactly %g. If that marks a void, give --nodata %g.", tally.min, tally.min));
  }
  if (plain && tally.coloured > 0) {
    warnings.push_back(absl::StrCat(
        "it is in colour, and only red was used.",
        integer_bits_ == 8 ? " For a web elevation tile, give --encoding terrarium or terrain-rgb."
                           : " Export it in grey if that is wrong."));
  } else if (plain && integer_bits_ > 0 && integer_bits_ <= 8) {
    warnings.push_back(absl::StrFormat(
        "its %d-bit samples make steps of %.3g m, so slopes will be terraced. Export 16 bits if you can.",
        integer_bits_, std::abs(scale_)));
  }
  if (!plain && !options_->height_scale && (tally.min < -12000 || tally.max > 12000)) {
    warnings.push_back(absl::StrFormat(
        "its heights run from %g to %g m, as none on Earth do. Try --encoding %s.", tally.min, tally.max,
        options_->encoding == HeightEncoding::kTerrarium ? "terrain-rgb" : "terrarium"));
  }
  if (std::string doubt = DoubtUnit(tally, metres_per_map_unit); plain && !doubt.empty())
    warnings.push_back(std::move(doubt));
  return warnings;
}

std::string HeightDecoder::DoubtUnit(const HeightTally& tally, double metres_per_map_unit) const {
  if (options_->height_range && integer_bits_ == 0) {
    const double one = (tally.min - offset_) / scale_;
    const double other = (tally.max - offset_) / scale_;
    const auto [low, high] = std::minmax(one, other);
    if (low >= -0.1 && high <= 1.1) return "";
    return absl::StrFormat(
        "--height-range gives the heights of 0 and 1, but its values run from %g to %g. Nothing was clamped. "
        "If they are metres already, leave it out.",
        low, high);
  }
  if (options_->height_range || options_->height_scale) return "";
  const float relief = tally.max - tally.min;
  if (relief > 20000 && tally.min >= 0) {
    return absl::StrFormat(
        "its values were taken as metres, and reach %g. If they are not, give --height-range LO,HI.",
        tally.max);
  }
  // Fractions run from 0 or -1 to 1, and filters make them overshoot.
  if (integer_bits_ == 0 && relief > 0 && (relief <= 1.5 || (tally.min >= -1.1 && tally.max <= 1.1))) {
    return absl::StrFormat(
        "its values were taken as metres, from %.4g to %.4g, so its total relief is only %.3g m. If they are "
        "fractions, give --height-range LO,HI.",
        tally.min, tally.max, relief);
  }
  if (names_unit_ || metres_per_map_unit == 1) return "";
  return absl::StrFormat(
      "its map is not in metres, but its heights were taken to be. If they are in the map's unit, give "
      "--height-scale %.7g.",
      metres_per_map_unit);
}

}  // namespace vicinity::cli
