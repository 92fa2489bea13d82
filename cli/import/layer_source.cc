#include "cli/import/layer_source.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "absl/strings/str_format.h"
#include "cli/import/formats/raster_files.h"
#include "cli/import/georeference.h"
#include "cli/import/raster_sheet.h"
#include "cli/import/tile_layout.h"
#include "cli/output.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

SampleType TypeFor(const RasterInfo& info) {
  if (info.channels >= 3) return SampleType::kRgba8;
  if (info.integer_bits > 16) return SampleType::kUint32;
  if (info.integer_bits == 0 || info.is_signed) return SampleType::kFloat32;
  return info.integer_bits > 8 ? SampleType::kUint16 : SampleType::kUint8;
}

// These two return how many values did not fit.
uint64_t DecodeColours(const RasterInfo& info, const RasterRows& rows, std::span<std::byte> samples) {
  const double scale = 255 / (info.integer_bits > 0 ? std::ldexp(1, info.integer_bits) - 1 : 1);
  uint64_t misfits = 0;
  for (size_t i = 0; i < rows.valid.size(); ++i) {
    samples[4 * i + 3] = std::byte{255};
    for (int channel = 0; channel < info.channels; ++channel) {
      const double value = rows.values[i * info.channels + channel] * scale + 0.5;
      if (!(value >= 0 && value < 256)) ++misfits;
      samples[4 * i + channel] =
          static_cast<std::byte>(value > 0 ? static_cast<int>(std::min(value, 255.0)) : 0);
    }
  }
  return misfits;
}

uint64_t DecodeNumbers(SampleType type, const RasterRows& rows, std::span<std::byte> samples) {
  const size_t bytes = SampleBytes(type);
  uint64_t misfits = 0;
  for (size_t i = 0; i < rows.values.size(); ++i) {
    const double value = rows.values[i];
    const bool is_float = type == SampleType::kFloat32;
    if (!is_float && value < 0) ++misfits;
    const uint32_t word = is_float ? std::bit_cast<uint32_t>(static_cast<float>(value))
                                   : static_cast<uint32_t>(static_cast<int64_t>(value));
    std::memcpy(&samples[i * bytes], &word, bytes);
  }
  return misfits;
}

// Engines take a heightmap of 2^n + 1 samples with textures of 2^n, one for each cell.
bool HasOneForEachCell(glm::i64vec2 size, const Grid& grid) {
  return size + int64_t{1} == grid.size && std::has_single_bit(static_cast<uint64_t>(size.x)) &&
         std::has_single_bit(static_cast<uint64_t>(size.y));
}

absl::StatusOr<RasterFile> FindImage(const LayerFile& layer, const TerrainOptions& options,
                                     const Grid& grid) {
  auto found = FindRasters(layer.file, {.byte_order = options.byte_order});
  if (HasRawExtension(layer.file) && (!found.ok() || found->front().info.headerless)) {
    for (const glm::i64vec2 size : {grid.size, grid.size - int64_t{1}}) {
      if (auto sized = FindRasters(layer.file, {size, options.byte_order}); sized.ok()) return sized->front();
    }
    if (absl::IsInvalidArgument(found.status())) {
      return absl::InvalidArgumentError(
          absl::StrFormat("%s is truncated or of another size: it does not hold the terrain's %d x %d "
                          "samples. Export it at that size.",
                          layer.file, grid.size.x, grid.size.y));
    }
  }
  VIC_RETURN_IF_ERROR(found.status());
  if (found->size() == 1 && found->front().info.integer_bits <= 32) return found->front();
  return absl::InvalidArgumentError(absl::StrFormat(
      "%s cannot be a layer, which is one image of floats or of integers up to 32 bits. Convert it.",
      layer.file));
}

bool LiesElsewhere(const RasterInfo& info, const TerrainSource& source) {
  if (!info.placement || !source.placement) return false;
  const Footprint image = FootprintOf(*info.placement, {info.width, info.height});
  const Footprint ground = FootprintOf(*source.placement, source.grid.size);
  const double shift = std::max({std::abs(image.west - ground.west), std::abs(image.north - ground.north),
                                 std::abs(image.cell_x - ground.cell_x) * static_cast<double>(info.width)});
  return shift > std::max(ground.cell_x, ground.cell_y);
}

void WarnOf(const RasterFile& file, TerrainSource& source) {
  const RasterInfo& info = file.info;
  const auto warn = [&](const std::string& text) { source.warnings.push_back(file.name + ": " + text); };
  if (info.width != source.grid.size.x) {
    warn(absl::StrFormat(
        "it has %d x %d samples and the terrain one more each way, so its last row and column were repeated.",
        info.width, info.height));
  }
  if (!info.doubt.empty()) warn(info.doubt);
  if (info.channels >= 3 && info.integer_bits != 8) {
    warn("its colours were rounded to 8 bits. To keep more, give each channel as a grey layer.");
  }
  if (info.has_other_channels) {
    warn(absl::StrFormat("only its first %s used. Give the others as layers of their own.",
                         info.channels == 1 ? "channel was" : "channels were"));
  }
  if (LiesElsewhere(info, source)) {
    warn(
        "its georeferencing is not the terrain's, and it was laid over it sample for sample. Check that it "
        "shows the same area.");
  }
}

}  // namespace

absl::Status AddLayer(const LayerFile& layer, const TerrainOptions& options, TerrainSource& source) {
  const Grid& grid = source.grid;
  VIC_ASSIGN_OR_RETURN(const RasterFile file, FindImage(layer, options, grid));
  const glm::i64vec2 size = {file.info.width, file.info.height};
  if (size != grid.size && !HasOneForEachCell(size, grid)) {
    return absl::InvalidArgumentError(
        absl::StrFormat("%s has %d x %d samples, and the terrain has %d x %d. Nothing is resampled, so "
                        "resize the image of layer \"%s\" to match.",
                        file.name, size.x, size.y, grid.size.x, grid.size.y, layer.name));
  }
  const SampleType type = TypeFor(file.info);
  source.layers.push_back({layer.name, type});
  VIC_RETURN_IF_ERROR(ValidateLayers(source.layers));
  WarnOf(file, source);

  const auto misfits = std::make_shared<uint64_t>(0);
  const auto decode = [info = file.info, type, misfits](const RasterRows& rows,
                                                        std::span<std::byte> samples) {
    *misfits +=
        type == SampleType::kRgba8 ? DecodeColours(info, rows, samples) : DecodeNumbers(type, rows, samples);
  };
  // An image with no georeferencing was painted over the heightmap as that is stored.
  const Orientation orientation = OrientationOf(file.info.placement ? file.info.placement : source.placement);
  source.sheets.push_back(MakeRasterSheet(
      file, DataOf(grid), std::ssize(source.layers) - 1,
      {SampleBytes(type), decode, orientation.south_first != options.flip_rows, orientation.east_first},
      grid.region_size, *source.resources));
  source.reviews.emplace_back([name = file.name, type, misfits]() -> std::vector<std::string> {
    if (*misfits == 0) return {};
    return {absl::StrFormat("%s: %s %s.", name, FormatCount(*misfits, "value"),
                            type == SampleType::kRgba8
                                ? "beyond black or white had to be clamped"
                                : "below zero kept the same bits in uint32, so -1 is 4294967295")};
  });
  return absl::OkStatus();
}

}  // namespace vicinity::cli
