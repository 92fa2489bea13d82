#include "cli/import/formats/raster_files.h"

#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/import/formats/exr_raster.h"
#include "cli/import/formats/file_checks.h"
#include "cli/import/formats/gdal_raster.h"
#include "cli/import/formats/packed_hgt.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

bool HasHeaderBeside(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path + ".hdr", ignored) ||
         std::filesystem::exists(std::filesystem::path(path).replace_extension(".hdr"), ignored);
}

absl::StatusOr<std::unique_ptr<Raster>> OpenRaster(const std::string& path, const RawOptions& raw) {
  const bool described = raw.size || raw.byte_order;
  if (HasRawExtension(path) && (described || !HasHeaderBeside(path))) return OpenRawRaster(path, raw);
  if (IsExr(path)) return OpenExrRaster(path);
  if (absl::EndsWithIgnoreCase(path, ".hgt.gz")) return OpenGzippedHgt(path);
  absl::StatusOr<std::unique_ptr<Raster>> raster = OpenGdalRaster(path);
  return raw.size && absl::IsUnimplemented(raster.status()) ? OpenRawRaster(path, raw) : std::move(raster);
}

}  // namespace

absl::StatusOr<std::vector<RasterFile>> FindRasters(const std::string& path, const RawOptions& raw) {
  VIC_RETURN_IF_ERROR(CheckFile(path).status());
  std::vector<RasterFile> files;
  if (ExtensionOf(path) == ".zip") {
    VIC_ASSIGN_OR_RETURN(const std::vector<std::string> entries, ListZippedHgt(path));
    for (const std::string& entry : entries) {
      files.push_back({.name = entries.size() == 1 ? path : absl::StrCat(path, "/", entry),
                       .open = [path, entry] { return OpenZippedHgt(path, entry); }});
    }
  } else {
    files.push_back({.name = path, .open = [path, raw] { return OpenRaster(path, raw); }});
  }
  for (RasterFile& file : files) {
    VIC_ASSIGN_OR_RETURN(const std::unique_ptr<Raster> raster, file.open());
    file.info = raster->info();
  }
  return files;
}

}  // namespace vicinity::cli
