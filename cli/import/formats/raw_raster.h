// Samples with no header: RAW, .r16 and .r32 files, and the inside of an SRTM tile.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "cli/import/formats/byte_stream.h"
#include "cli/import/raster.h"
#include "cli/import/terrain_options.h"

namespace vicinity::cli {

// What the user says about a file that cannot say it.
struct RawOptions {
  std::optional<glm::i64vec2> size;
  std::optional<ByteOrder> byte_order;
};

bool HasRawExtension(const std::string& path);

// The sample type follows from the extension, or else from the size and the file's length. Without a size,
// the map must be square.
absl::StatusOr<std::unique_ptr<Raster>> OpenRawRaster(const std::string& path, const RawOptions& options);

// `info` gives the sample type: 8- or 16-bit integers, or float32.
std::unique_ptr<Raster> MakeRawRaster(std::unique_ptr<ByteStream> bytes, RasterInfo info, ByteOrder order,
                                      std::optional<double> nodata);

}  // namespace vicinity::cli
