#pragma once

#include <gdal.h>

#include "cli/import/raster.h"

namespace vicinity::cli {

// Where a map's units are not ground distances, the spacing is that at the centre of the raster.
Georeference ReadGeoreference(GDALDatasetH dataset);

}  // namespace vicinity::cli
