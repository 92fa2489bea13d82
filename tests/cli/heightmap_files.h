// Makes the files that the import tests read.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace vicinity::test {

struct Png {
  enum Colour { kGrey = 0, kRgb = 2, kPalette = 3, kGreyAlpha = 4, kRgbAlpha = 6 };

  int width = 2;
  int height = 2;
  int bits = 8;  // Or 16.
  Colour colour = kGrey;
  bool interlaced = false;
  std::vector<int> values;  // Row by row, with a pixel's channels side by side.
  std::string palette;      // Three bytes an entry.
};

// Written from the specification, without GDAL.
std::string Encode(const Png& png);

struct GeoTiff {
  int width = 2;
  int height = 2;
  std::string type = "Float32";
  std::vector<double> values;
  std::optional<std::array<double, 6>> transform;  // As GDAL has it.
  int epsg = 0;
  std::optional<double> nodata;
  double scale = 1;
  double offset = 0;
  std::string unit;
  std::vector<unsigned char> mask;
  std::vector<const char*> options;  // GDAL's creation options.
  std::string driver = "GTiff";      // Any other that GDAL can create.
};

// Returns `path`.
std::string Save(const std::string& path, const GeoTiff& tiff);

struct StoredTiff {
  int width = 0;
  std::string samples;  // In the file's own type, with a pixel's channels side by side.
  std::array<double, 6> transform{};
  std::optional<double> nodata;
};

StoredTiff LoadTiff(const std::string& path);

// Uneven whole numbers from 0 to 65535, row by row.
std::vector<int> Rough(int width, int height);

}  // namespace vicinity::test
