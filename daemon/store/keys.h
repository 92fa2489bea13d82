// The keys of records. docs/disk-format.md gives the bytes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "proto/item_key.h"

namespace vicinity {

// Every key begins with the overlay that it belongs to. This one is the world itself.
inline constexpr std::string_view kBaseOverlay = "base";

std::string TerrainKey(std::string_view overlay);

// Sorts before every region of this generation of the terrain, and after those of all earlier ones.
std::string GenerationKey(std::string_view overlay, uint64_t generation);

std::string RegionKey(std::string_view overlay, uint64_t generation, const RegionId& id);

}  // namespace vicinity
