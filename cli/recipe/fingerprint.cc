#include "cli/recipe/fingerprint.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "proto/hash.h"

namespace vicinity::cli {
namespace {

constexpr char kPrefix[] = "recipe";

// Adding zero makes -0 the same as 0.
std::string Text(double number) { return absl::StrFormat("%.17g", number + 0.0); }
std::string Text(const glm::dvec2& pair) { return absl::StrCat(Text(pair.x), ",", Text(pair.y)); }
std::string Text(ByteOrder order) { return order == ByteOrder::kBig ? "big" : "little"; }
template <typename T>
std::string Text(const std::optional<T>& value) {
  return value ? Text(*value) : "default";
}

// No path has a NUL in it.
std::string HashOf(const std::vector<std::string>& parts) {
  return ToHex(HashContent(absl::StrJoin(parts, absl::string_view("\0", 1))));
}

std::string HashOptions(const TerrainOptions& options) {
  // Naming every field makes a new option a compile error here, not a change that goes unnoticed.
  const auto& [files, spacing, origin, first, region_size, height_range, height_scale, encoding, nodata,
               keep_voids, flip_rows, size, byte_order, layers, dry_run, force, source] = options;
  std::vector<std::string> parts = {Text(spacing),      Text(origin),       Text(region_size),
                                    Text(height_range), Text(height_scale), Text(static_cast<int>(encoding)),
                                    Text(nodata),       Text(keep_voids),   Text(flip_rows),
                                    Text(size),         Text(byte_order),   Text(first)};
  for (const LayerFile& layer : layers) parts.push_back(layer.name);
  return HashOf(parts);
}

std::string HashSources(const TerrainOptions& options, const Digests& digests) {
  const auto describe = [&](const std::string& path) {
    const auto digest = digests.find(path);
    if (digest == digests.end()) return std::string();
    return absl::StrCat(std::filesystem::path(path).filename().string(), "/", digest->second);
  };
  // First all of them, in an order that does not depend on their folders; then which plays what part.
  std::vector<std::string> parts;
  for (const auto& [path, digest] : digests) parts.push_back(describe(path));
  std::ranges::sort(parts);
  for (const std::string& file : options.files) parts.push_back(describe(file));
  for (const LayerFile& layer : options.layers) parts.push_back(describe(layer.file));
  return HashOf(parts);
}

}  // namespace

Fingerprint Fingerprint::Of(const TerrainOptions& options, const Digests& digests) {
  return {absl::StrCat(kImporterVersion), HashOptions(options), HashSources(options, digests)};
}

std::string Fingerprint::ToSource() const {
  return absl::StrCat(kPrefix, " ", importer, " ", options, " ", sources);
}

std::optional<Fingerprint> Fingerprint::FromSource(const std::string& source) {
  const std::vector<std::string> parts = absl::StrSplit(source, ' ');
  if (parts.size() != 4 || parts[0] != kPrefix) return std::nullopt;
  return Fingerprint{parts[1], parts[2], parts[3]};
}

}  // namespace vicinity::cli
