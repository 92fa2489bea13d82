#include "cli/import/formats/gdal_raster.h"

#include <cpl_conv.h>
#include <ogr_srs_api.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "cli/import/formats/gdal_file.h"
#include "cli/import/formats/png_byte_order.h"
#include "cli/import/formats/tall_strips.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

constexpr int64_t kLeastCacheBytes = 32 << 20;
constexpr int64_t kMostCacheBytes = 128 << 20;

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

std::optional<Placement> PlacementOf(GDALDatasetH dataset) {
  Placement placement;
  // Some writers store the identity to say that there is no georeferencing.
  constexpr std::array<double, 6> kIdentity = {0, 1, 0, 0, 0, 1};
  OGRSpatialReferenceH system = GDALGetSpatialRef(dataset);
  if (GDALGetGeoTransform(dataset, placement.transform.data()) != CE_None ||
      (placement.transform == kIdentity && system == nullptr)) {
    return std::nullopt;
  }
  constexpr std::array<const char*, 2> kOptions = {"FORMAT=WKT2_2019", nullptr};
  char* text = nullptr;
  if (system != nullptr && OSRExportToWktEx(system, &text, kOptions.data()) == OGRERR_NONE) {
    placement.system = text;
  }
  CPLFree(text);
  return placement;
}

// In an image, the palette holds the values. In a georeferenced grid it only colours them for display.
GDALColorTableH ValuePalette(GDALDatasetH dataset, bool georeferenced) {
  const bool png = DriverOf(dataset) == "PNG";
  GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
  const bool image = png || (!georeferenced && GDALGetRasterDataType(band) == GDT_Byte);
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
    info_.placement = PlacementOf(dataset_.get());
    info_.scale = GDALGetRasterScale(band_, nullptr);
    info_.offset = GDALGetRasterOffset(band_, nullptr);
    info_.metres_per_unit = MetresPerUnit(band_);
    info_.single_precision = type == GDT_Float32;
    signed_bytes_ = Structure(band_, "PIXELTYPE") == "SIGNEDBYTE";
    swapped_ = IsReadByteSwapped(path_, dataset_.get());
    info_.is_signed = signed_bytes_ || GDALDataTypeIsSigned(type) != 0;
    if (GDALDataTypeIsInteger(type) != 0) {
      int declared = 0;
      const bool has_bits = absl::SimpleAtoi(Structure(band_, "NBITS"), &declared) && declared > 0;
      info_.integer_bits = has_bits ? declared : GDALGetDataTypeSizeBits(type);
    }
    // Web tiles that were merged or reprojected do not always say that their bands are colours.
    const bool colour = GDALGetRasterColorInterpretation(band_) == GCI_RedBand || type == GDT_Byte;
    const int all_bands = GDALGetRasterCount(dataset_.get());
    if (colour && all_bands >= 3) bands_ = std::min(all_bands, 4);
    info_.has_other_channels = all_bands > bands_;
    palette_ = bands_ == 1 ? ValuePalette(dataset_.get(), info_.placement.has_value()) : nullptr;
    if (palette_ != nullptr) info_.integer_bits = 8;
    info_.channels = palette_ != nullptr ? 4 : bands_;

    const size_t row_bytes = info_.width * all_bands * GDALGetDataTypeSizeBytes(type);
    if (DriverOf(dataset_.get()) == "GTiff" && TallStrips::AreIn(path_, row_bytes))
      tall_row_bytes_ = row_bytes;
    // A mask that GDAL derives from the values is wrong if it swaps them, and makes it load any tall strip.
    const int mask = GDALGetMaskFlags(band_);
    const bool tall = tall_row_bytes_ > 0;
    tall_alpha_ = tall && (mask & GMF_ALPHA) != 0;
    masked_ = mask != GMF_ALL_VALID && !tall_alpha_ && !((swapped_ || tall) && (mask & GMF_NODATA) != 0);
  }

  const RasterInfo& info() const override { return info_; }

  absl::Status Read(int64_t first_row, int64_t count, RasterRows& rows) override {
    const auto width = static_cast<int>(info_.width);
    const auto top = static_cast<int>(first_row);
    const auto height = static_cast<int>(count);
    const GSpacing stride = GSpacing{sizeof(double)} * info_.channels;
    rows.values.resize(info_.width * count * info_.channels);
    rows.valid.assign(info_.width * count, 1);
    SizeCache(dataset_.get());
    VIC_RETURN_IF_ERROR(
        tall_row_bytes_ > 0 ? ReadTallStrips(first_row, count, rows) : CheckedRead(path_, [&] {
          return GDALDatasetRasterIOEx(dataset_.get(), GF_Read, 0, top, width, height, rows.values.data(),
                                       width, height, GDT_Float64, bands_, nullptr, stride, stride * width,
                                       sizeof(double), nullptr);
        }));
    VIC_RETURN_IF_ERROR(CheckedRead(path_, [&] {
      if (!masked_) return CE_None;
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
  absl::Status ReadTallStrips(int64_t first_row, int64_t count, RasterRows& rows) {
    if (strips_ == nullptr) {
      VIC_ASSIGN_OR_RETURN(strips_, TallStrips::Open(path_, tall_row_bytes_));
    }
    const GDALDataType type = GDALGetRasterDataType(band_);
    const int bytes = GDALGetDataTypeSizeBytes(type);
    const int stride = bytes * GDALGetRasterCount(dataset_.get());
    std::vector<std::byte> stored(tall_row_bytes_);
    for (int64_t row = 0; row < count; ++row) {
      VIC_RETURN_IF_ERROR(strips_->ReadRow(first_row + row, stored.data()));
      for (int band = 0; band < bands_; ++band) {
        GDALCopyWords64(&stored[band * bytes], type, stride,
                        &rows.values[row * info_.width * info_.channels + band], GDT_Float64,
                        static_cast<int>(sizeof(double)) * info_.channels, info_.width);
      }
      if (tall_alpha_) {
        GDALCopyWords64(&stored[stride - bytes], type, stride, &rows.valid[row * info_.width], GDT_Byte, 1,
                        info_.width);
      }
    }
    return absl::OkStatus();
  }

  absl::Status ApplyPalette(RasterRows& rows) const {
    for (size_t i = 0; i < rows.valid.size(); ++i) {
      double* sample = &rows.values[4 * i];
      const GDALColorEntry* colour = GDALGetColorEntry(palette_, static_cast<int>(sample[0]));
      if (colour == nullptr) {
        return absl::DataLossError(
            absl::StrCat(path_, " is damaged: its palette has no colour ", sample[0], "."));
      }
      sample[0] = colour->c1;
      sample[1] = colour->c2;
      sample[2] = colour->c3;
      sample[3] = colour->c4;
      if (colour->c4 == 0) rows.valid[i] = 0;
    }
    return absl::OkStatus();
  }

  // GDAL's mask leaves out the nodata value if the file has a mask of its own, or signed bytes.
  void MarkNoData(RasterRows& rows) const {
    int declared = 0;
    double nodata = GDALGetRasterNoDataValue(band_, &declared);
    if (declared == 0 || bands_ != 1) return;
    if (info_.single_precision && std::abs(nodata) <= std::numeric_limits<float>::max()) {
      nodata = static_cast<float>(nodata);
    }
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
  size_t tall_row_bytes_ = 0;  // 0 unless `strips_` reads the samples in place of GDAL.
  bool tall_alpha_ = false;
  std::unique_ptr<TallStrips> strips_;
  RasterInfo info_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Raster>> OpenGdalRaster(const std::string& path) {
  VIC_ASSIGN_OR_RETURN(Dataset dataset, OpenDataset(path));
  if (GDALDataTypeIsComplex(GDALGetRasterDataType(GDALGetRasterBand(dataset.get(), 1))) != 0) {
    return absl::InvalidArgumentError(absl::StrCat(path, " holds complex numbers, not heights."));
  }
  return std::make_unique<GdalRaster>(path, std::move(dataset));
}

}  // namespace vicinity::cli
