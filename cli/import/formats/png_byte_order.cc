#include "cli/import/formats/png_byte_order.h"

#include <cpl_vsi.h>

#include <array>
#include <cstdint>
#include <fstream>

#include "cli/import/formats/gdal_file.h"

namespace vicinity::cli {
namespace {

constexpr int kInterlaceMethodOffset = 28;

// Asks GDAL itself, since a distribution may have mended it without changing its version.
bool HasTheFault() {
  // One interlaced 16-bit pixel whose value is 1.
  auto png = std::to_array<GByte>(
      {0x89, 0x50, 0x4E, 0x47, 0x0D, 0x0A, 0x1A, 0x0A, 0x00, 0x00, 0x00, 0x0D, 0x49, 0x48, 0x44, 0x52, 0x00,
       0x00, 0x00, 0x01, 0x00, 0x00, 0x00, 0x01, 0x10, 0x00, 0x00, 0x00, 0x01, 0x1D, 0xE9, 0x77, 0x80, 0x00,
       0x00, 0x00, 0x0B, 0x49, 0x44, 0x41, 0x54, 0x78, 0x9C, 0x63, 0x60, 0x60, 0x04, 0x00, 0x00, 0x04, 0x00,
       0x02, 0xBF, 0x7A, 0x3F, 0x4A, 0x00, 0x00, 0x00, 0x00, 0x49, 0x45, 0x4E, 0x44, 0xAE, 0x42, 0x60, 0x82});
  constexpr char kName[] = "/vsimem/one.png";
  VSIFCloseL(VSIFileFromMemBuffer(kName, png.data(), png.size(), /*bTakeOwnership=*/0));
  uint16_t value = 0;
  const Dataset dataset(GDALOpen(kName, GA_ReadOnly));
  const bool read = dataset != nullptr && GDALRasterIO(GDALGetRasterBand(dataset.get(), 1), GF_Read, 0, 0, 1,
                                                       1, &value, 1, 1, GDT_UInt16, 0, 0) == CE_None;
  VSIUnlink(kName);
  return read && value == 256;
}

}  // namespace

bool IsReadByteSwapped(const std::string& path, GDALDatasetH dataset) {
  return DriverOf(dataset) == "PNG" && GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)) == GDT_UInt16 &&
         std::ifstream(path, std::ios::binary).seekg(kInterlaceMethodOffset).get() == 1 && HasTheFault();
}

}  // namespace vicinity::cli
