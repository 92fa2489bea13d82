#include "cli/import/raster_sheet.h"

#include <algorithm>
#include <cstring>

#include "cli/import/formats/file_checks.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

constexpr int64_t kSamplesAtOnce = 1 << 18;

bool AreAlike(const RasterInfo& a, const RasterInfo& b) {
  return a.width == b.width && a.height == b.height && a.channels == b.channels &&
         a.integer_bits == b.integer_bits && a.is_signed == b.is_signed;
}

class RasterSheet final : public Sheet {
 public:
  RasterSheet(RasterFile file, const Rect& window, int64_t layer, Conversion conversion, int region_size,
              SheetResources& resources)
      : Sheet({file.name, window, {layer, layer}}),
        file_(std::move(file)),
        conversion_(std::move(conversion)),
        resources_(&resources),
        capacity_(std::min<int64_t>(region_size + 1, file_.info.height)),
        row_bytes_(window.x.size() * conversion_.sample_bytes) {}

  absl::Status Hold(const Range& rows) override {
    const int64_t one = FileRow(rows.first);
    const int64_t other = FileRow(rows.last);
    const Range wanted = {std::min(one, other), std::max(one, other)};
    // The row that neighbours share is kept: to step back one row, a PNG is decoded again from its start.
    const Range kept = std::exchange(held_, Range()).Intersect(wanted);
    if (ring_ == nullptr) {
      VIC_ASSIGN_OR_RETURN(ring_, resources_->store.Allocate(capacity_ * row_bytes_));
    }
    VIC_RETURN_IF_ERROR(Load(kept.empty() ? wanted : Range{wanted.first, kept.first - 1}));
    VIC_RETURN_IF_ERROR(Load(kept.empty() ? Range{} : Range{kept.last + 1, wanted.last}));
    held_ = wanted;
    if (resources_->files_left < 0 || held_.last + 1 == file_.info.height) Close();
    return absl::OkStatus();
  }

  void Release() override {
    Close();
    held_ = {};
    ring_.reset();
  }

  absl::Status Copy(int64_t /*layer*/, int64_t column, int64_t row,
                    std::span<std::byte> samples) const override {
    const uint64_t skipped = (column - place().window.x.first) * conversion_.sample_bytes;
    return ring_->Read(Offset(FileRow(row)) + skipped, samples);
  }

 private:
  int64_t FileRow(int64_t row) const {
    const int64_t last = file_.info.height - 1;
    const int64_t index = std::min(row - place().window.z.first, last);
    return conversion_.reverse_rows ? last - index : index;
  }

  uint64_t Offset(int64_t file_row) const { return file_row % capacity_ * row_bytes_; }

  absl::Status Open() {
    if (raster_ != nullptr) return absl::OkStatus();
    VIC_ASSIGN_OR_RETURN(raster_, file_.open());
    --resources_->files_left;
    return AreAlike(raster_->info(), file_.info) ? absl::OkStatus() : ChangedMeanwhile(file_.name);
  }

  void Close() {
    if (raster_ != nullptr) ++resources_->files_left;
    raster_.reset();
  }

  absl::Status Load(const Range& file_rows) {
    const int64_t step = std::max<int64_t>(1, kSamplesAtOnce / file_.info.width);
    const size_t stored_bytes = file_.info.width * conversion_.sample_bytes;
    RasterRows values;
    std::vector<std::byte> samples;
    for (int64_t first = file_rows.first; first <= file_rows.last; first += step) {
      const int64_t count = std::min(step, file_rows.last - first + 1);
      VIC_RETURN_IF_ERROR(Open());
      VIC_RETURN_IF_ERROR(raster_->Read(first, count, values));
      samples.resize(count * stored_bytes);
      conversion_.decode(values, samples);
      for (int64_t i = 0; i < count; ++i) {
        VIC_RETURN_IF_ERROR(Keep(first + i, std::span(samples).subspan(i * stored_bytes, stored_bytes)));
      }
    }
    return absl::OkStatus();
  }

  absl::Status Keep(int64_t file_row, std::span<std::byte> row) {
    const size_t bytes = conversion_.sample_bytes;
    if (conversion_.reverse_columns) {
      std::ranges::reverse(row);
      for (size_t at = 0; at < row.size(); at += bytes) std::ranges::reverse(row.subspan(at, bytes));
    }
    VIC_RETURN_IF_ERROR(ring_->Write(Offset(file_row), row));
    for (size_t at = row.size(); at < row_bytes_; at += bytes) {
      VIC_RETURN_IF_ERROR(ring_->Write(Offset(file_row) + at, row.last(bytes)));
    }
    return absl::OkStatus();
  }

  RasterFile file_;
  Conversion conversion_;
  SheetResources* resources_;
  int64_t capacity_;  // Of `ring_`, in rows.
  size_t row_bytes_;
  std::unique_ptr<Raster> raster_;
  std::unique_ptr<SampleStore::Block> ring_;
  Range held_;  // In file rows.
};

}  // namespace

std::unique_ptr<Sheet> MakeRasterSheet(RasterFile file, const Rect& window, int64_t layer,
                                       Conversion conversion, int region_size, SheetResources& resources) {
  return std::make_unique<RasterSheet>(std::move(file), window, layer, std::move(conversion), region_size,
                                       resources);
}

}  // namespace vicinity::cli
