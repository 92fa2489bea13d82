#include "cli/import/region_cutter.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "cli/output.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

constexpr size_t kMostMismatchWarnings = 8;

Range AllSamples(const Grid& grid, int64_t region) {
  return {region * grid.region_size, (region + 1) * grid.region_size};
}

bool Holds(const Rect& samples, int64_t column, int64_t row) {
  return samples.x.Contains(column) && samples.z.Contains(row);
}

std::span<float> AsHeights(std::span<std::byte> samples) {
  return {reinterpret_cast<float*>(samples.data()), samples.size() / sizeof(float)};
}

}  // namespace

Rect OwnSamples(const Grid& grid, int32_t x, int32_t z) {
  const auto along = [&](int axis, int64_t region) {
    Range samples = AllSamples(grid, region);
    if (region != grid.Regions(axis, 0).last) --samples.last;
    return samples.Intersect(grid.Samples(axis, 0));
  };
  return {along(0, x), along(1, z)};
}

absl::StatusOr<bool> RegionCutter::Cut(int32_t x, int32_t z, std::span<const std::span<std::byte>> layers) {
  if (z != z_) VIC_RETURN_IF_ERROR(MoveTo(z));
  const Grid& grid = source_->grid;
  const Rect own = OwnSamples(grid, x, z);
  const auto gives_heights = [&](size_t sheet) {
    const SheetPlace& place = source_->sheets[sheet]->place();
    return place.layers.Contains(0) && !place.window.Intersect(own).empty();
  };
  if (std::ranges::none_of(held_, gives_heights)) return false;

  std::ranges::fill(AsHeights(layers[0]), NAN);
  for (const std::span<std::byte> layer : layers.subspan(1)) std::ranges::fill(layer, std::byte{0});
  const Rect region = SpanOf(grid, {0, x, z});
  for (const size_t index : held_) {
    const Sheet& sheet = *source_->sheets[index];
    const Rect part = sheet.place().window.Intersect(region);
    for (int64_t layer = sheet.place().layers.first; layer <= sheet.place().layers.last && !part.empty();
         ++layer) {
      const size_t bytes = SampleBytes(source_->layers[layer].type);
      for (int64_t row = part.z.first; row <= part.z.last; ++row) {
        const size_t first = (row - region.z.first) * grid.side() + part.x.first - region.x.first;
        const std::span<std::byte> samples = layers[layer].subspan(first * bytes, part.x.size() * bytes);
        VIC_RETURN_IF_ERROR(layer == 0 && index != held_[0]
                                ? Merge(index, part.x.first, row, own, AsHeights(samples))
                                : sheet.Copy(layer, part.x.first, row, samples));
      }
    }
  }
  return true;
}

absl::Status RegionCutter::MoveTo(int32_t z) {
  const Range rows = AllSamples(source_->grid, z);
  held_.clear();
  for (size_t index = 0; index < source_->sheets.size(); ++index) {
    Sheet& sheet = *source_->sheets[index];
    if (sheet.place().window.z.Intersect(rows).empty()) {
      sheet.Release();
    } else {
      held_.push_back(index);
    }
  }
  for (const size_t index : held_) {
    Sheet& sheet = *source_->sheets[index];
    VIC_RETURN_IF_ERROR(sheet.Hold(sheet.place().window.z.Intersect(rows)));
  }
  z_ = z;
  return absl::OkStatus();
}

absl::Status RegionCutter::Merge(size_t sheet, int64_t column, int64_t row, const Rect& own,
                                 std::span<float> heights) {
  incoming_.resize(heights.size());
  VIC_RETURN_IF_ERROR(
      source_->sheets[sheet]->Copy(0, column, row, std::as_writable_bytes(std::span(incoming_))));
  for (size_t i = 0; i < heights.size(); ++i, ++column) {
    if (std::isnan(heights[i])) heights[i] = incoming_[i];
    const double difference = std::abs(static_cast<double>(heights[i]) - incoming_[i]);
    if (!(difference > 0) || !Holds(own, column, row)) continue;
    const auto won = [&](size_t other) {
      float height = NAN;
      const Sheet& candidate = *source_->sheets[other];
      return Holds(candidate.place().window, column, row) &&
             candidate.Copy(0, column, row, std::as_writable_bytes(std::span(&height, 1))).ok() &&
             !std::isnan(height);
    };
    const auto winner = std::ranges::find_if(held_, won);
    Mismatch& mismatch = mismatches_[{winner != held_.end() ? *winner : sheet, sheet}];
    ++mismatch.samples;
    if (difference > mismatch.worst) mismatch = {mismatch.samples, difference, column, row};
  }
  return absl::OkStatus();
}

std::vector<std::string> RegionCutter::Warnings() const {
  std::vector<std::pair<std::pair<size_t, size_t>, Mismatch>> sorted(mismatches_.begin(), mismatches_.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second.worst; });
  std::vector<std::string> warnings;
  for (const auto& [sheets, mismatch] : sorted) {
    if (warnings.size() == kMostMismatchWarnings) {
      warnings.push_back(absl::StrFormat("There is a mismatch of up to %.4g m in %s of tiles.",
                                         mismatch.worst,
                                         FormatCount(sorted.size() - warnings.size(), "more pair")));
      break;
    }
    warnings.push_back(absl::StrFormat(
        "%s and %s have a mismatch where they overlap: they differ in %s, by up to %.4g m (column %d, row "
        "%d). "
        "The first one's heights were kept. Check that both come from the same survey.",
        source_->sheets[sheets.first]->place().name, source_->sheets[sheets.second]->place().name,
        FormatCount(mismatch.samples, "sample"), mismatch.worst, mismatch.column, mismatch.row));
  }
  return warnings;
}

}  // namespace vicinity::cli
