#include "cli/import/gdal_raster.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/import/gdal_file.h"
#include "cli/import/georeference.h"
#include "cli/import/png_byte_order.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

constexpr int64_t kLeastCacheBytes = 32 << 20;
constexpr int64_t kMostCacheBytes = 256 << 20;

std::string Structure(GDALRasterBandH band, const char* key) {
  const char* value = GDALGetMetadataItem(band, key, "IMAGE_STRUCTURE");
  return value != nullptr ? value : "";
}

std::optional<double> MetresPerUnit(GDALRasterBandH band) {
  const std::string unit = absl::AsciiStrToLower(GDALGetRasterUnitType(band));
  if (unit == "m" || unit.starts_with("met")) return 1;
  if (unit == "cm" || unit.starts_with("centimet")) return 0.01;
  if (unit == "mm" || unit.starts_with("millimet")) return 0.001;
  if (unit == "km" || unit.starts_with("kilomet")) return 1000;
  if (absl::StrContains(unit, "ft") || absl::StrContains(unit, "foot") || absl::StrContains(unit, "feet")) {
    return absl::StrContains(unit, "us") ? 1200.0 / 3937 : 0.3048;
  }
  return std::nullopt;
}

// In an image, the palette holds the values. In a georeferenced grid it only colours them for display.
GDALColorTableH ValuePalette(GDALDatasetH dataset, const Georeference& georeference) {
  const bool png = DriverOf(dataset) == "PNG";
  GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
  const bool image = png || (!georeference.spacing && GDALGetRasterDataType(band) == GDT_Byte);
  return image ? GDALGetRasterColorTable(band) : nullptr;
}

// Two rows of blocks are enough for none to be decoded twice.
void SizeCache(GDALDatasetH dataset) {
  GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
  int block_width = 0;
  int block_height = 0;
  GDALGetBlockSize(band, &block_width, &block_height);
  const double bytes =
      2.0 * (GDALGetRasterXSize(dataset) + 1.0 * block_width) * block_height *
      (GDALGetRasterCount(dataset) * GDALGetDataTypeSizeBytes(GDALGetRasterDataType(band)) + 1);
  GDALSetCacheMax64(static_cast<int64_t>(std::clamp<double>(bytes, kLeastCacheBytes, kMostCacheBytes)));
}

class GdalRaster final : public Raster {
 public:
  GdalRaster(std::string path, Dataset dataset)
      : path_(std::move(path)), dataset_(std::move(dataset)), band_(GDALGetRasterBand(dataset_.get(), 1)) {
    const GDALDataType type = GDALGetRasterDataType(band_);
    info_.width = GDALGetRasterXSize(dataset_.get());
    info_.height = GDALGetRasterYSize(dataset_.get());
    info_.georeference = ReadGeoreference(dataset_.get());
    info_.scale = GDALGetRasterScale(band_, nullptr);
    info_.offset = GDALGetRasterOffset(band_, nullptr);
    info_.metres_per_unit = MetresPerUnit(band_);
    info_.single_precision = type == GDT_Float32;
    signed_bytes_ = Structure(band_, "PIXELTYPE") == "SIGNEDBYTE";
    swapped_ = IsReadByteSwapped(path_, dataset_.get());
    // A mask that GDAL derives from swapped values is wrong; MarkNoData() stands in for it.
    const int mask = GDALGetMaskFlags(band_);
    masked_ = mask != GMF_ALL_VALID && !(swapped_ && (mask & GMF_NODATA) != 0);
    info_.is_signed = signed_bytes_ || GDALDataTypeIsSigned(type) != 0;
    if (GDALDataTypeIsInteger(type) != 0) {
      const int declared = std::atoi(Structure(band_, "NBITS").c_str());
      info_.integer_bits = declared > 0 ? declared : GDALGetDataTypeSizeBits(type);
    }
    // Web tiles that were merged or reprojected do not always say that their bands are colours.
    const bool colour = GDALGetRasterColorInterpretation(band_) == GCI_RedBand || type == GDT_Byte;
    if (colour && GDALGetRasterCount(dataset_.get()) >= 3) bands_ = 3;
    palette_ = bands_ == 1 ? ValuePalette(dataset_.get(), info_.georeference) : nullptr;
    if (palette_ != nullptr) info_.integer_bits = 8;
    info_.channels = palette_ != nullptr ? 3 : bands_;
  }

  const RasterInfo& info() const override { return info_; }

  absl::Status Read(int64_t first_row, int64_t count, RasterRows& rows) override {
    const auto width = static_cast<int>(info_.width);
    const auto top = static_cast<int>(first_row);
    const auto height = static_cast<int>(count);
    const GSpacing stride = GSpacing{sizeof(double)} * info_.channels;
    rows.values.resize(info_.width * count * info_.channels);
    rows.valid.assign(info_.width * count, 1);
    VIC_RETURN_IF_ERROR(CheckedRead(path_, [&] {
      const CPLErr result = GDALDatasetRasterIOEx(dataset_.get(), GF_Read, 0, top, width, height,
                                                  rows.values.data(), width, height, GDT_Float64, bands_,
                                                  nullptr, stride, stride * width, sizeof(double), nullptr);
      if (result != CE_None || !masked_) return result;
      return GDALRasterIO(GDALGetMaskBand(band_), GF_Read, 0, top, width, height, rows.valid.data(), width,
                          height, GDT_Byte, 0, 0);
    }));
    if (palette_ != nullptr) return ApplyPalette(rows);
    if (signed_bytes_) {
      for (double& value : rows.values) value = value < 128 ? value : value - 256;
    }
    if (swapped_) {
      for (double& value : rows.values) value = CPL_SWAP16(static_cast<uint16_t>(value));
    }
    MarkNoData(rows);
    return absl::OkStatus();
  }

 private:
  absl::Status ApplyPalette(RasterRows& rows) const {
    for (size_t i = 0; i < rows.valid.size(); ++i) {
      double* sample = &rows.values[3 * i];
      const GDALColorEntry* colour = GDALGetColorEntry(palette_, static_cast<int>(sample[0]));
      if (colour == nullptr) {
        return absl::DataLossError(
            absl::StrCat(path_, " is damaged: its palette has no colour ", sample[0], "."));
      }
      sample[0] = colour->c1;
      sample[1] = colour->c2;
      sample[2] = colour->c3;
      if (colour->c4 == 0) rows.valid[i] = 0;
    }
    return absl::OkStatus();
  }

  // GDAL's mask leaves out the nodata value if the file has a mask of its own, or signed bytes.
  void MarkNoData(RasterRows& rows) const {
    int declared = 0;
    const double nodata = GDALGetRasterNoDataValue(band_, &declared);
    if (declared == 0 || bands_ != 1) return;
    for (size_t i = 0; i < rows.valid.size(); ++i) {
      if (rows.values[i] == nodata) rows.valid[i] = 0;
    }
  }

  std::string path_;
  Dataset dataset_;
  GDALRasterBandH band_;
  GDALColorTableH palette_ = nullptr;
  int bands_ = 1;
  bool signed_bytes_ = false;
  bool swapped_ = false;
  bool masked_ = false;
  RasterInfo info_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Raster>> OpenGdalRaster(const std::string& path) {
  VIC_ASSIGN_OR_RETURN(Dataset dataset, OpenDataset(path));
  if (GDALDataTypeIsComplex(GDALGetRasterDataType(GDALGetRasterBand(dataset.get(), 1))) != 0) {
    return absl::InvalidArgumentError(absl::StrCat(path, " holds complex numbers, not heights."));
  }
  SizeCache(dataset.get());
  return std::make_unique<GdalRaster>(path, std::move(dataset));
}

}  // namespace vicinity::cli
