// The keys of records. docs/disk-format.md gives the bytes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "proto/item_key.h"
#include "proto/layers.h"

namespace vicinity {

// ---- Of the base

std::string TerrainKey();
// Start the keys of the regions of one generation of the terrain, and of one level of that.
std::string GenerationPrefix(uint64_t generation);
std::string LevelPrefix(uint64_t generation, int level);
std::string RegionKey(uint64_t generation, const RegionId& id);

// ---- Of an overlay

// Starts every key that belongs to it, and no other.
std::string OverlayPrefix(std::string_view overlay);
std::string PatchPrefix(std::string_view overlay);
std::string PatchKey(std::string_view overlay, int64_t tile_x, int64_t tile_z, const LayerSpec& layer);
std::string DerivedPrefix(std::string_view overlay);
std::string DerivedKey(std::string_view overlay, const RegionId& id);

// ---- Of no overlay. With an empty argument, each gives the prefix of its table.

std::string OverlayKey(std::string_view overlay);
std::string WriterKey(std::string_view writer);

}  // namespace vicinity
