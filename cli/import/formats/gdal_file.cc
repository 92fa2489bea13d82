#include "cli/import/formats/gdal_file.h"

#include <cpl_conv.h>
#include <ogr_srs_api.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/import/formats/ascii_grid_check.h"
#include "cli/import/formats/file_checks.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

namespace fs = std::filesystem;

// The formats that hold their own samples. Others, such as VRT and WMS, can point at a server.
constexpr auto kLocalDrivers = std::to_array<std::string_view>(
    {"AAIGrid", "ACE2",     "BIGGIF", "BMP",  "BT",    "DTED",           "EHdr",    "ENVI", "GIF",
     "GPKG",    "GS7BG",    "GSAG",   "GSBG", "GTiff", "GRASSASCIIGrid", "GXF",     "HF2",  "HFA",
     "JPEG",    "Leveller", "MEM",    "PNG",  "PNM",   "JP2OpenJPEG",    "RRASTER", "RST",  "SAGA",
     "SIGDEM",  "SRTMHGT",  "TGA",    "WEBP", "XYZ",   "Terragen",       "USGSDEM", "ZMap", "netCDF"});

constexpr std::array kSignsOfDamage = {"premature", "truncat",   "io error",   "not enough",
                                       "corrupt",   "too short", "end of file"};

void KeepFirstComplaint(CPLErr level, CPLErrorNum /*number*/, const char* message) {
  std::string& complaint = *static_cast<std::string*>(CPLGetErrorHandlerUserData());
  const std::string lower = absl::AsciiStrToLower(message);
  const auto mentions = [&](const char* sign) { return absl::StrContains(lower, sign); };
  const bool serious =
      level >= CE_Failure || (level == CE_Warning && std::ranges::any_of(kSignsOfDamage, mentions));
  if (serious && complaint.empty()) {
    complaint = std::string(absl::StripSuffix(absl::StripAsciiWhitespace(message), "."));
    std::ranges::replace(complaint, '\n', ' ');
  }
}

absl::Status NotRecognised(const std::string& path, uint64_t size) {
  if (absl::EndsWithIgnoreCase(path, ".hgt")) {
    const bool whole = size == uint64_t{2} * 1201 * 1201 || size == uint64_t{2} * 3601 * 3601;
    return whole ? UnnamedSrtmTile(path) : DamagedSrtmTile(path, size);
  }
  const std::string start = FirstBytes(path, 3);
  if (start == "\xEF\xBB\xBF" || start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    return absl::InvalidArgumentError(absl::StrCat(
        path,
        " is text that begins with a byte-order mark. If it is a grid of heights, save it as plain ASCII."));
  }
  return absl::UnimplementedError(
      absl::StrCat(path,
                   " is not a heightmap in a format that Vicinity reads. Convert it to GeoTIFF, 16-bit PNG "
                   "or EXR; if it is bare samples, give --size WxH."));
}

// ENVI and classic netCDF files are read as zeros past their end, without a word.
absl::Status CheckLength(const std::string& path, uint64_t size, GDALDatasetH dataset) {
  const bool envi =
      DriverOf(dataset) == "ENVI" && GDALGetMetadataItem(dataset, "file_compression", "ENVI") == nullptr;
  if (!envi && FirstBytes(path, 3) != "CDF") return absl::OkStatus();
  const uint64_t needed = uint64_t{1} * GDALGetRasterXSize(dataset) * GDALGetRasterYSize(dataset) *
                          GDALGetRasterCount(dataset) *
                          GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)));
  if (size >= needed) return absl::OkStatus();
  return Damaged(path, absl::StrCat(size, " bytes, where its samples take ", needed));
}

}  // namespace

void SetUpGdal() {
  if (GDALGetDriverCount() > 0) return;
  CPLSetErrorHandler(CPLQuietErrorHandler);
  // Its fast path holds the whole image, and takes a short one for complete.
  CPLSetConfigOption("GDAL_PNG_WHOLE_IMAGE_OPTIM", "NO");
  // As integers, which GDAL takes them for if there is no decimal point, "nan" would be 0.
  CPLSetConfigOption("AAIGRID_DATATYPE", "Float64");
  OSRSetPROJEnableNetwork(0);
  GDALAllRegister();
  for (int i = GDALGetDriverCount() - 1; i >= 0; --i) {
    GDALDriverH driver = GDALGetDriver(i);
    if (std::ranges::count(kLocalDrivers, GDALGetDriverShortName(driver)) > 0) continue;
    GDALDeregisterDriver(driver);
    GDALDestroyDriver(driver);
  }
}

std::string ComplaintOf(const std::function<void()>& call) {
  std::string complaint;
  CPLPushErrorHandlerEx(KeepFirstComplaint, &complaint);
  call();
  CPLPopErrorHandler();
  return complaint;
}

absl::StatusOr<Dataset> OpenDataset(const std::string& path) {
  // An absolute path cannot be taken for a driver's connection string.
  std::error_code ignored;
  const fs::path absolute = fs::absolute(path, ignored);
  VIC_ASSIGN_OR_RETURN(const uint64_t size, CheckFile(path));
  SetUpGdal();

  Dataset dataset;
  const std::string complaint = ComplaintOf([&] {
    dataset.reset(GDALOpenEx(absolute.c_str(), GDAL_OF_RASTER | GDAL_OF_READONLY, nullptr, nullptr, nullptr));
  });
  if (!complaint.empty()) return Damaged(path, complaint);
  if (dataset == nullptr) return NotRecognised(path, size);
  if (GDALGetRasterCount(dataset.get()) == 0) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, " holds several rasters, or none. Save the one with the heights as a GeoTIFF."));
  }
  VIC_RETURN_IF_ERROR(CheckLength(path, size, dataset.get()));
  if (DriverOf(dataset.get()) == "AAIGrid") {
    VIC_RETURN_IF_ERROR(
        CheckAsciiGrid(path, GDALGetRasterXSize(dataset.get()), GDALGetRasterYSize(dataset.get())));
  }
  return dataset;
}

std::string_view DriverOf(GDALDatasetH dataset) {
  return GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
}

absl::Status CheckedRead(const std::string& path, const std::function<CPLErr()>& read) {
  CPLErr result = CE_None;
  const std::string complaint = ComplaintOf([&] { result = read(); });
  if (result == CE_None && complaint.empty()) return absl::OkStatus();
  return Damaged(path, complaint.empty() ? "its samples cannot be read" : complaint);
}

}  // namespace vicinity::cli
