#include "cli/import/gdal_file.h"

#include <cpl_conv.h>
#include <ogr_srs_api.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/import/ascii_grid_check.h"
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

void SetUpGdal() {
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

// GDAL's first error during `call`, or warning of damage. Empty if there is none.
std::string ComplaintOf(const std::function<void()>& call) {
  std::string complaint;
  CPLPushErrorHandlerEx(KeepFirstComplaint, &complaint);
  call();
  CPLPopErrorHandler();
  return complaint;
}

absl::Status Damaged(const std::string& path, const std::string& detail) {
  return absl::DataLossError(
      absl::StrCat(path, " is truncated or damaged (", detail, "). Download or export it again."));
}

// Returns the file's size.
absl::StatusOr<uint64_t> CheckFile(const std::string& path, const fs::path& absolute) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (absolute.native().starts_with("/vsi") || (error && absl::StrContains(path, "://"))) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, " is not a local file. Download or unpack it, and import the copy."));
  }
  if (error) return absl::NotFoundError(absl::StrCat("Cannot read ", path, ": ", error.message(), "."));
  if (!fs::is_regular_file(status)) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, fs::is_directory(status) ? " is a directory" : " is a pipe or a device",
                     ". Name a heightmap file."));
  }
  if (!std::ifstream(path)) {
    return absl::PermissionDeniedError(
        absl::StrCat("Cannot read ", path, ": ", std::generic_category().message(errno), "."));
  }
  const uint64_t size = fs::file_size(path, error);
  if (size == 0)
    return absl::InvalidArgumentError(absl::StrCat(path, " is empty. Download or export it again."));
  return size;
}

std::string FirstBytes(const std::string& path) {
  std::array<char, 3> bytes{};
  std::ifstream(path, std::ios::binary).read(bytes.data(), bytes.size());
  return {bytes.data(), bytes.size()};
}

absl::Status NotRecognised(const std::string& path, uint64_t size) {
  if (absl::EndsWithIgnoreCase(path, ".hgt")) {
    const bool whole = size == uint64_t{2} * 1201 * 1201 || size == uint64_t{2} * 3601 * 3601;
    if (!whole)
      return Damaged(path, absl::StrCat(size, " bytes, where an SRTM tile has 2884802 or 25934402"));
    return absl::InvalidArgumentError(absl::StrCat(
        path,
        ": only its name tells where an SRTM tile lies. Name it for its corner again, as in N44W072.hgt."));
  }
  const std::string start = FirstBytes(path);
  if (start == "\xEF\xBB\xBF" || start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    return absl::InvalidArgumentError(absl::StrCat(
        path,
        " is text that begins with a byte-order mark. If it is a grid of heights, save it as plain ASCII."));
  }
  return absl::InvalidArgumentError(absl::StrCat(path,
                                                 " is not a heightmap in a format that Vicinity reads. "
                                                 "Convert it to GeoTIFF, 16-bit PNG or ESRI ASCII."));
}

// ENVI and classic netCDF files are read as zeros past their end, without a word.
absl::Status CheckLength(const std::string& path, uint64_t size, GDALDatasetH dataset) {
  const bool envi =
      DriverOf(dataset) == "ENVI" && GDALGetMetadataItem(dataset, "file_compression", "ENVI") == nullptr;
  if (!envi && FirstBytes(path) != "CDF") return absl::OkStatus();
  const uint64_t needed = uint64_t{1} * GDALGetRasterXSize(dataset) * GDALGetRasterYSize(dataset) *
                          GDALGetRasterCount(dataset) *
                          GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)));
  if (size >= needed) return absl::OkStatus();
  return Damaged(path, absl::StrCat(size, " bytes, where its samples take ", needed));
}

}  // namespace

absl::StatusOr<Dataset> OpenDataset(const std::string& path) {
  // An absolute path cannot be taken for a driver's connection string.
  std::error_code ignored;
  const fs::path absolute = fs::absolute(path, ignored);
  VIC_ASSIGN_OR_RETURN(const uint64_t size, CheckFile(path, absolute));
  if (GDALGetDriverCount() == 0) SetUpGdal();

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
