#pragma once

#include <glm/ext/vector_double2.hpp>
#include <glm/ext/vector_int2_sized.hpp>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "proto/grid.h"

namespace vicinity::cli {

// How a height is spread over an image's red, green and blue.
enum class HeightEncoding { kNone, kTerrarium, kTerrainRgb };

enum class ByteOrder { kLittle, kBig };

struct LayerFile {
  std::string name;
  std::string file;
};

// The options of `import terrain`. docs/cli.md describes them.
struct TerrainOptions {
  std::vector<std::string> files;
  std::optional<glm::dvec2> spacing;
  glm::dvec2 origin{0, 0};
  glm::i64vec2 first{0, 0};
  int region_size = kDefaultRegionSize;
  std::optional<glm::dvec2> height_range;
  std::optional<double> height_scale;
  HeightEncoding encoding = HeightEncoding::kNone;
  std::optional<double> nodata;
  bool keep_voids = false;  // --nodata none
  bool flip_rows = false;
  std::optional<glm::i64vec2> size;
  std::optional<ByteOrder> byte_order;
  std::vector<LayerFile> layers;
  bool dry_run = false;
  bool force = false;
  std::string source;  // As in ImportTerrainStart.
};

// InvalidArgument if a value is out of range or the options contradict each other. Reads no file.
absl::Status CheckTerrainOptions(const TerrainOptions& options);

}  // namespace vicinity::cli
