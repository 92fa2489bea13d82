#include "cli/import/region_cutter.h"

#include <algorithm>
#include <cstring>

#include "proto/status_macros.h"

namespace vicinity::cli {

absl::Status RegionCutter::Cut(int32_t x, int32_t z, std::span<std::byte> heights) {
  const auto samples_of = [&](int axis, int64_t region) {
    return Range{region * grid_.region_size, (region + 1) * grid_.region_size}.Intersect(
        grid_.Samples(axis, 0));
  };
  const Range columns = samples_of(0, x);
  const Range rows = samples_of(1, z);
  VIC_RETURN_IF_ERROR(Hold(flipped_ ? Range{FileRow(rows.last), FileRow(rows.first)} : rows));
  for (int64_t row = rows.first; row <= rows.last; ++row) {
    std::memcpy(&heights[(row - rows.first) * grid_.side() * sizeof(float)],
                &samples_[(FileRow(row) - held_.first) * grid_.size[0] + columns.first],
                columns.size() * sizeof(float));
  }
  return absl::OkStatus();
}

absl::Status RegionCutter::Hold(const Range& file_rows) {
  if (file_rows == held_) return absl::OkStatus();
  const int64_t width = grid_.size[0];
  // The row that neighbours share is kept: to step back one row, a PNG is decoded again from its start.
  const int64_t kept = !held_.empty() && held_.last == file_rows.first ? 1 : 0;
  if (kept > 0) std::copy(samples_.end() - width, samples_.end(), samples_.begin());
  held_ = {};
  samples_.reserve(std::min<int64_t>(grid_.side(), grid_.size[1]) * width);
  samples_.resize(file_rows.size() * width);
  VIC_RETURN_IF_ERROR(reader_->Read(file_rows.first + kept, std::span(samples_).subspan(kept * width)));
  held_ = file_rows;
  return absl::OkStatus();
}

}  // namespace vicinity::cli
