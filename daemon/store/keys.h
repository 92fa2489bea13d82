// The keys of records. docs/disk-format.md gives the bytes.
#pragma once

#include <cstdint>
#include <optional>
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

// With an empty name or no asset, the first two give the prefix of their table.
std::string AreaRecordKey(std::string_view name);
std::string AssetRecordKey(const std::optional<ItemKey>& asset);
std::string AttachmentPrefix();
std::string AttachmentKey(const ItemKey& owner, std::string_view tag, std::string_view name);
std::string PopulationKey();
std::string CountKey();

// ---- Of an overlay

// Starts every key that belongs to it, and no other.
std::string OverlayPrefix(std::string_view overlay);
std::string PatchPrefix(std::string_view overlay);
std::string PatchKey(std::string_view overlay, int64_t tile_x, int64_t tile_z, const LayerSpec& layer);
std::string DerivedPrefix(std::string_view overlay);
std::string DerivedKey(std::string_view overlay, const RegionId& id);
// With an empty name, the prefix of its table.
std::string AreaEditKey(std::string_view overlay, std::string_view name);

// ---- Of the base or an overlay. A chunk is given by its place in Z-order.

std::string ChunkPrefix(std::string_view overlay, int level, uint64_t chunk);
std::string ObjectPlaceKey(std::string_view overlay, int level, uint64_t chunk, const ItemKey& object);
std::string ObjectEntryPrefix(std::string_view overlay);
std::string ObjectEntryKey(std::string_view overlay, const ItemKey& object);
std::string ObjectLinkPrefix(std::string_view overlay, const ItemKey& dependency);
std::string ObjectLinkKey(std::string_view overlay, const ItemKey& dependency, const ItemKey& dependent);
std::string ObjectSummaryKey(std::string_view overlay);
std::string InstanceEditPrefix(std::string_view overlay);
std::string InstanceEditKey(std::string_view overlay, uint64_t id);

// ---- Of no overlay. With an empty argument, each gives the prefix of its table.

std::string OverlayKey(std::string_view overlay);
std::string WriterKey(std::string_view writer);
std::string MountKey();
std::string FormatKey();

// Whether it is one that a pack answers for: any of the base but its caches.
bool IsPackKey(std::string_view key);

// ---- Their pieces

void AppendBigEndian(std::string& key, uint64_t value);
// From the first eight bytes.
uint64_t ReadBigEndian(std::string_view bytes);
void AppendObjectKey(std::string& key, const ItemKey& object);
// The object that a key ends with.
ItemKey TrailingObjectKey(std::string_view key);

}  // namespace vicinity
