// Makes the files that game engines and sculpting tools save.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace vicinity::test {

// The bytes of each value, as in a RAW file.
template <typename Sample, typename Value>
std::string Raw(const std::vector<Value>& values, bool big_endian = false) {
  std::string bytes;
  for (const Value value : values) {
    const auto sample = static_cast<Sample>(value);
    const std::string little(reinterpret_cast<const char*>(&sample), sizeof(sample));
    bytes += big_endian ? std::string(little.rbegin(), little.rend()) : little;
  }
  return bytes;
}

struct Exr {
  int width = 2;
  int height = 2;
  int left = 0;  // Of the data window.
  int top = 0;
  bool half = false;
  bool tiled = false;
  std::vector<std::pair<std::string, std::vector<float>>> channels;
};

// Returns `path`.
std::string Save(const std::string& path, const Exr& exr);

// Each map is its bytes, and is padded with zeros.
struct Terrain3dFile {
  uint32_t size = 64;
  std::string heights;
  std::string control;
  std::string colour;
  std::string height_format = "RFloat";
  std::string type = "Terrain3DRegion";
};

// As Godot saves a resource: first its content, and then that in compressed blocks.
std::string GodotPayload(const Terrain3dFile& region);
std::string GodotCompress(const std::string& payload);
inline std::string Encode(const Terrain3dFile& region) { return GodotCompress(GodotPayload(region)); }

// Names and contents. Both return `path`.
std::string SaveZip(const std::string& path, const std::vector<std::pair<std::string, std::string>>& files);
std::string SaveGzip(const std::string& path, const std::string& content);

// 1201 x 1201 samples, of which (column, row) is `start` + column - 2 * row.
std::string SrtmTile(int start = 0);

}  // namespace vicinity::test
