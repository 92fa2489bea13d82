#include "daemon/store/keys.h"

namespace vicinity {
namespace {

std::string Prefix(std::string_view overlay, char table) { return std::string(overlay) + '\0' + table; }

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

}  // namespace

std::string TerrainKey(std::string_view overlay) { return Prefix(overlay, 't'); }

std::string GenerationKey(std::string_view overlay, uint64_t generation) {
  std::string key = Prefix(overlay, 'r');
  AppendBigEndian(key, generation);
  return key;
}

std::string RegionKey(std::string_view overlay, uint64_t generation, const RegionId& id) {
  std::string key = GenerationKey(overlay, generation);
  key.push_back(static_cast<char>(id.level));
  AppendBigEndian(key, Interleave(id.x, id.z));
  return key;
}

}  // namespace vicinity
