// Reads one region file of the Godot plugin Terrain3D: a zstd-compressed binary resource (.res). Any thread.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace vicinity {

// Each map is `size` rows of `size` samples. There is no closing row or column: those are the neighbours'.
struct Terrain3dRegion {
  int size = 0;
  std::vector<float> heights;     // Metres. A hole has a height too.
  std::vector<uint32_t> control;  // Bit fields; bit 2 marks a hole.
  std::vector<uint32_t> colour;   // RGBA8 with red in the low byte. The mipmaps are dropped.
};

// Any bytes are safe to pass. Properties that follow the three maps, such as instances, are not read.
absl::StatusOr<Terrain3dRegion> ParseTerrain3dRegion(std::string_view file);

// The same for a file, whose path starts each error.
absl::StatusOr<Terrain3dRegion> ReadTerrain3dRegion(const std::filesystem::path& path);

}  // namespace vicinity
