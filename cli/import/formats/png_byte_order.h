#pragma once

#include <gdal.h>

#include <string>

namespace vicinity::cli {

// Whether GDAL returns this file's samples with their bytes swapped, as version 3.6 does for a PNG that is
// 16-bit and interlaced.
bool IsReadByteSwapped(const std::string& path, GDALDatasetH dataset);

}  // namespace vicinity::cli
