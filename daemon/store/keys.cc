#include "daemon/store/keys.h"

#include "common/overlay_name.h"

namespace vicinity {
namespace {

std::string Prefix(std::string_view overlay, char table) { return OverlayPrefix(overlay) + table; }

void AppendBigEndian(std::string& key, uint64_t value) {
  for (int shift = 56; shift >= 0; shift -= 8) key.push_back(static_cast<char>(value >> shift));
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

std::string OverlayKey(std::string_view overlay) { return Prefix("", 'o').append(overlay); }

std::string WriterKey(std::string_view writer) { return Prefix("", 'w').append(writer); }

}  // namespace vicinity
