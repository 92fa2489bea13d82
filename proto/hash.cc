#include "proto/hash.h"

#include <xxhash.h>
#if __has_include(<xxh_x86dispatch.h>) && defined(__x86_64__)
#include <xxh_x86dispatch.h>  // Picks AVX2 at run time.
#endif

#include <cstring>

#include "absl/strings/escaping.h"

namespace vicinity {

ContentHash HashContent(std::string_view bytes) {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data(), bytes.size()));
  ContentHash hash;
  std::memcpy(hash.data(), canonical.digest, hash.size());
  return hash;
}

uint64_t Hash64(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string ToHex(const ContentHash& hash) { return absl::BytesToHexString({hash.data(), hash.size()}); }

std::vector<ContentHash> SplitHashes(std::string_view bytes) {
  std::vector<ContentHash> hashes(bytes.size() / sizeof(ContentHash));
  if (!hashes.empty()) std::memcpy(hashes.data(), bytes.data(), hashes.size() * sizeof(ContentHash));
  return hashes;
}

}  // namespace vicinity
