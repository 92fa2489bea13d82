#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace vicinity {

// A payload's name: the XXH3-128 of its bytes, most significant byte first.
using ContentHash = std::array<char, 16>;

ContentHash HashContent(std::string_view bytes);
uint64_t Hash64(std::string_view bytes);

inline std::string_view AsBytes(const ContentHash& hash) { return {hash.data(), hash.size()}; }
std::string ToHex(const ContentHash& hash);

// Records and messages hold hashes end to end. A trailing piece of one is ignored.
std::vector<ContentHash> SplitHashes(std::string_view bytes);

}  // namespace vicinity
