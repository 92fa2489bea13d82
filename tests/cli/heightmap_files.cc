#include "tests/cli/heightmap_files.h"

#include <gdal.h>
#include <gtest/gtest.h>
#include <ogr_srs_api.h>
#include <zlib.h>

#include <random>

namespace vicinity::test {
namespace {

std::string BigEndian(uint64_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> (8 * bytes));
  return text;
}

std::string Chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  return BigEndian(data.size(), 4) + body +
         BigEndian(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()), 4);
}

std::string Scanlines(const Png& png) {
  struct Pass {
    int x, y, step_x, step_y;
  };
  const std::vector<Pass> adam7 = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                   {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
  const int channels = static_cast<int>(png.values.size()) / (png.width * png.height);
  std::string lines;
  for (const Pass& pass : png.interlaced ? adam7 : std::vector<Pass>{{0, 0, 1, 1}}) {
    for (int y = pass.y; y < png.height && pass.x < png.width; y += pass.step_y) {
      lines += '\0';
      for (int x = pass.x; x < png.width; x += pass.step_x) {
        for (int channel = 0; channel < channels; ++channel) {
          lines += BigEndian(png.values[(y * png.width + x) * channels + channel], png.bits / 8);
        }
      }
    }
  }
  return lines;
}

}  // namespace

std::string Encode(const Png& png) {
  const std::string lines = Scanlines(png);
  uLongf size = compressBound(lines.size());
  std::string packed(size, '\0');
  EXPECT_EQ(compress(reinterpret_cast<Bytef*>(packed.data()), &size,
                     reinterpret_cast<const Bytef*>(lines.data()), lines.size()),
            Z_OK);
  packed.resize(size);
  const std::string header = BigEndian(png.width, 4) + BigEndian(png.height, 4) + BigEndian(png.bits, 1) +
                             BigEndian(png.colour, 1) + BigEndian(png.interlaced ? 1 : 0, 3);
  return "\x89PNG\r\n\x1A\n" + Chunk("IHDR", header) +
         (png.palette.empty() ? "" : Chunk("PLTE", png.palette)) + Chunk("IDAT", packed) + Chunk("IEND", "");
}

std::string Save(const std::string& path, const GeoTiff& tiff) {
  GDALAllRegister();
  GeoTiff copy = tiff;  // GDAL's C interface takes nothing as const.
  copy.options.push_back(nullptr);
  GDALDatasetH dataset =
      GDALCreate(GDALGetDriverByName(tiff.driver.c_str()), path.c_str(), tiff.width, tiff.height, 1,
                 GDALGetDataTypeByName(tiff.type.c_str()), copy.options.data());
  GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
  if (copy.transform) GDALSetGeoTransform(dataset, copy.transform->data());
  if (tiff.epsg != 0) {
    OGRSpatialReferenceH system = OSRNewSpatialReference(nullptr);
    EXPECT_EQ(OSRImportFromEPSG(system, tiff.epsg), OGRERR_NONE);
    GDALSetSpatialRef(dataset, system);
    OSRRelease(system);
  }
  if (tiff.nodata) GDALSetRasterNoDataValue(band, *tiff.nodata);
  if (tiff.scale != 1) GDALSetRasterScale(band, tiff.scale);
  if (tiff.offset != 0) GDALSetRasterOffset(band, tiff.offset);
  if (!tiff.unit.empty()) GDALSetRasterUnitType(band, tiff.unit.c_str());
  const auto write = [&](GDALRasterBandH target, void* samples, GDALDataType type) {
    EXPECT_EQ(GDALRasterIO(target, GF_Write, 0, 0, tiff.width, tiff.height, samples, tiff.width, tiff.height,
                           type, 0, 0),
              CE_None);
  };
  copy.values.resize(static_cast<size_t>(tiff.width) * tiff.height);
  write(band, copy.values.data(), GDT_Float64);
  if (!tiff.mask.empty()) {
    GDALCreateDatasetMaskBand(dataset, GMF_PER_DATASET);
    write(GDALGetMaskBand(band), copy.mask.data(), GDT_Byte);
  }
  GDALClose(dataset);
  return path;
}

StoredTiff LoadTiff(const std::string& path) {
  GDALAllRegister();
  GDALDatasetH dataset = GDALOpen(path.c_str(), GA_ReadOnly);
  EXPECT_NE(dataset, nullptr) << path;
  if (dataset == nullptr) return {};
  GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
  const GDALDataType type = GDALGetRasterDataType(band);
  const int bytes = GDALGetDataTypeSizeBytes(type);
  const int bands = GDALGetRasterCount(dataset);
  const int height = GDALGetRasterYSize(dataset);
  StoredTiff tiff = {.width = GDALGetRasterXSize(dataset)};
  tiff.samples.resize(static_cast<size_t>(tiff.width) * height * bands * bytes);
  EXPECT_EQ(GDALDatasetRasterIO(dataset, GF_Read, 0, 0, tiff.width, height, tiff.samples.data(), tiff.width,
                                height, type, bands, nullptr, bands * bytes, 0, bytes),
            CE_None);
  GDALGetGeoTransform(dataset, tiff.transform.data());
  int declared = 0;
  const double nodata = GDALGetRasterNoDataValue(band, &declared);
  if (declared != 0) tiff.nodata = nodata;
  GDALClose(dataset);
  return tiff;
}

std::vector<int> Rough(int width, int height) {
  std::mt19937 random(1);
  std::vector<int> values(static_cast<size_t>(width) * height);
  for (int& value : values) value = static_cast<int>(random() >> 16);
  return values;
}

}  // namespace vicinity::test
