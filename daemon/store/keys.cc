#include "daemon/store/keys.h"

#include "common/overlay_name.h"

namespace vicinity {
namespace {

std::string Prefix(std::string_view overlay, char table) { return OverlayPrefix(overlay) + table; }

std::string WithObject(std::string key, const ItemKey& object) {
  AppendObjectKey(key, object);
  return key;
}

// Z-order. Its seams lie at multiples of powers of two, and the bias puts zero a third of the way between two
// of them at every scale, so a world around the origin is not torn into four distant parts.
uint64_t Interleave(int32_t x, int32_t z) {
  constexpr uint32_t kBias = 0x55555555;
  const uint64_t low = static_cast<uint32_t>(x) + kBias;
  const uint64_t high = static_cast<uint32_t>(z) + kBias;
  uint64_t code = 0;
  for (int bit = 0; bit < 32; ++bit)
    code |= (low >> bit & 1) << (2 * bit) | (high >> bit & 1) << (2 * bit + 1);
  return code;
}

std::string WithRegion(std::string key, const RegionId& id) {
  key.push_back(static_cast<char>(id.level));
  AppendBigEndian(key, Interleave(id.x, id.z));
  return key;
}

}  // namespace

std::string TerrainKey() { return Prefix(kBaseOverlay, 't'); }

std::string GenerationPrefix(uint64_t generation) {
  std::string key = Prefix(kBaseOverlay, 'r');
  AppendBigEndian(key, generation);
  return key;
}

std::string LevelPrefix(uint64_t generation, int level) {
  return GenerationPrefix(generation) + static_cast<char>(level);
}

std::string RegionKey(uint64_t generation, const RegionId& id) {
  return WithRegion(GenerationPrefix(generation), id);
}

std::string AreaRecordKey(std::string_view name) { return Prefix(kBaseOverlay, 'a').append(name); }

std::string AssetRecordKey(const std::optional<ItemKey>& asset) {
  return asset ? WithObject(Prefix(kBaseOverlay, 'x'), *asset) : Prefix(kBaseOverlay, 'x');
}

std::string AttachmentPrefix() { return Prefix(kBaseOverlay, 'h'); }

std::string AttachmentKey(const ItemKey& owner, std::string_view tag, std::string_view name) {
  return WithObject(AttachmentPrefix() + static_cast<char>(owner.kind), owner)
      .append(tag)
      .append(1, '\0')
      .append(name);
}

std::string AreaEditKey(std::string_view overlay, std::string_view name) {
  return Prefix(overlay, 'm').append(name);
}

std::string OverlayPrefix(std::string_view overlay) { return std::string(overlay) + '\0'; }

std::string PatchPrefix(std::string_view overlay) { return Prefix(overlay, 'p'); }

std::string PatchKey(std::string_view overlay, int64_t tile_x, int64_t tile_z, const LayerSpec& layer) {
  std::string key = PatchPrefix(overlay);
  for (const int64_t index : {tile_z, tile_x})
    AppendBigEndian(key, static_cast<uint64_t>(index) ^ uint64_t{1} << 63);
  return key + static_cast<char>(layer.type) + layer.name;
}

std::string DerivedPrefix(std::string_view overlay) { return Prefix(overlay, 'd'); }

std::string DerivedKey(std::string_view overlay, const RegionId& id) {
  return WithRegion(DerivedPrefix(overlay), id);
}

std::string ChunkPrefix(std::string_view overlay, int level, uint64_t chunk) {
  std::string key = Prefix(overlay, 'c') + static_cast<char>(level);
  AppendBigEndian(key, chunk);
  return key;
}

std::string ObjectPlaceKey(std::string_view overlay, int level, uint64_t chunk, const ItemKey& object) {
  return WithObject(ChunkPrefix(overlay, level, chunk), object);
}

std::string ObjectEntryPrefix(std::string_view overlay) { return Prefix(overlay, 'n'); }

std::string ObjectEntryKey(std::string_view overlay, const ItemKey& object) {
  return WithObject(ObjectEntryPrefix(overlay), object);
}

std::string ObjectLinkPrefix(std::string_view overlay, const ItemKey& dependency) {
  return WithObject(Prefix(overlay, 'k'), dependency);
}

std::string ObjectLinkKey(std::string_view overlay, const ItemKey& dependency, const ItemKey& dependent) {
  return WithObject(ObjectLinkPrefix(overlay, dependency), dependent);
}

std::string ObjectSummaryKey(std::string_view overlay) { return Prefix(overlay, 's'); }

std::string PopulationKey() { return Prefix(kBaseOverlay, 'l'); }

std::string CountKey() { return Prefix(kBaseOverlay, 'q'); }

std::string InstanceEditPrefix(std::string_view overlay) { return Prefix(overlay, 'i'); }

std::string InstanceEditKey(std::string_view overlay, uint64_t id) {
  std::string key = InstanceEditPrefix(overlay);
  AppendBigEndian(key, id);
  return key;
}

std::string OverlayKey(std::string_view overlay) { return Prefix("", 'o').append(overlay); }

std::string WriterKey(std::string_view writer) { return Prefix("", 'w').append(writer); }

std::string MountKey() { return Prefix("", 'b'); }

std::string FormatKey() { return Prefix("", 'f'); }

bool IsPackKey(std::string_view key) {
  constexpr std::string_view kBase = kBaseOverlay;
  return key.size() > kBase.size() && key.starts_with(kBase) && key[kBase.size()] == '\0' &&
         key != CountKey();
}

void AppendBigEndian(std::string& key, uint64_t value) {
  for (int shift = 56; shift >= 0; shift -= 8) key.push_back(static_cast<char>(value >> shift));
}

uint64_t ReadBigEndian(std::string_view bytes) {
  uint64_t value = 0;
  for (const char byte : bytes.substr(0, 8)) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

void AppendObjectKey(std::string& key, const ItemKey& object) {
  AppendBigEndian(key, object.high);
  AppendBigEndian(key, object.low);
}

ItemKey TrailingObjectKey(std::string_view key) {
  if (key.size() < 16) return {};
  key.remove_prefix(key.size() - 16);
  return {ItemKind::kObject, ReadBigEndian(key), ReadBigEndian(key.substr(8))};
}

}  // namespace vicinity
