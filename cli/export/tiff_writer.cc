#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "cli/export/pending_file.h"
#include "cli/export/row_writer.h"
#include "cli/import/formats/gdal_file.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

// Without a unit, a fine spacing would be taken for degrees.
constexpr char kLocalMetres[] = R"(LOCAL_CS["Vicinity world",UNIT["metre",1,AUTHORITY["EPSG","9001"]]])";

GDALDataType BandType(SampleType type) {
  if (type == SampleType::kFloat32) return GDT_Float32;
  return type == SampleType::kUint32 ? GDT_UInt32 : type == SampleType::kUint16 ? GDT_UInt16 : GDT_Byte;
}

class TiffWriter final : public RowWriter {
 public:
  explicit TiffWriter(const RowTarget& target)
      : target_(target),
        bands_(target.layer.type == SampleType::kRgba8 ? 4 : 1),
        type_(BandType(target.layer.type)) {}

  absl::Status Create() {
    std::vector<const char*> options = {"COMPRESS=DEFLATE", "ZLEVEL=1", "BIGTIFF=IF_SAFER", "BLOCKYSIZE=16",
                                        type_ == GDT_Float32 ? "PREDICTOR=3" : "PREDICTOR=2"};
    if (bands_ == 4) options.insert(options.end(), {"PHOTOMETRIC=RGB", "ALPHA=NON-PREMULTIPLIED"});
    options.push_back(nullptr);
    return Checked([&] {
      dataset_.reset(GDALCreate(GDALGetDriverByName("GTiff"), target_.path.c_str(), width(),
                                static_cast<int>(target_.grid.size.y), bands_, type_, options.data()));
      if (dataset_ != nullptr) Describe();
      return dataset_ != nullptr;
    });
  }

  absl::Status Append(std::span<const std::byte> rows) override {
    const auto stride = static_cast<GSpacing>(SampleBytes(target_.layer.type));
    const auto count = static_cast<int>(std::ssize(rows) / stride / width());
    return Checked([&] {
      return GDALDatasetRasterIOEx(dataset_.get(), GF_Write, 0, std::exchange(next_row_, next_row_ + count),
                                   width(), count, const_cast<std::byte*>(rows.data()), width(), count, type_,
                                   bands_, nullptr, stride, stride * width(), 1, nullptr) == CE_None;
    });
  }

  absl::Status Close() override {
    return Checked([&] {
      dataset_.reset();
      return true;
    });
  }

 private:
  int width() const { return static_cast<int>(target_.grid.size.x); }

  void Describe() {
    const Grid& grid = target_.grid;
    const glm::dvec2 corner = grid.origin + (glm::dvec2(grid.first) - 0.5) * grid.spacing;
    std::array<double, 6> transform = {corner.x, grid.spacing.x, 0, -corner.y, 0, -grid.spacing.y};
    GDALSetGeoTransform(dataset_.get(), transform.data());
    GDALSetProjection(dataset_.get(), kLocalMetres);
    if (target_.layer.name != kHeightLayer) return;
    GDALSetRasterNoDataValue(GDALGetRasterBand(dataset_.get(), 1), NAN);
    GDALSetRasterUnitType(GDALGetRasterBand(dataset_.get(), 1), "m");
  }

  absl::Status Checked(const std::function<bool()>& call) const {
    bool done = false;
    const std::string complaint = ComplaintOf([&] { done = call(); });
    if (done && complaint.empty()) return absl::OkStatus();
    return CannotWrite(target_.name, complaint.empty() ? "GDAL gives no reason" : complaint);
  }

  RowTarget target_;
  int bands_;
  GDALDataType type_;
  Dataset dataset_;
  int next_row_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RowWriter>> OpenTiffWriter(const RowTarget& target) {
  if (std::max(target.grid.size.x, target.grid.size.y) > std::numeric_limits<int>::max()) {
    return absl::OutOfRangeError("The terrain is too large for a TIFF. Export it as .r32.");
  }
  SetUpGdal();
  GDALSetCacheMax64(32 << 20);
  auto writer = std::make_unique<TiffWriter>(target);
  VIC_RETURN_IF_ERROR(writer->Create());
  return writer;
}

}  // namespace vicinity::cli
