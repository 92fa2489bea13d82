#include "cli/import/formats/packed_hgt.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "cli/import/formats/file_checks.h"
#include "cli/import/formats/raw_raster.h"
#include "cli/import/georeference.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

std::string FileName(const std::string& path) { return std::filesystem::path(path).filename(); }

// The longitude and latitude of the south-west corner, from a name that begins as N44W072 does.
std::optional<glm::dvec2> CornerOf(const std::string& path) {
  const std::string name = absl::AsciiStrToUpper(FileName(path));
  const auto digit = [&](int i) { return absl::ascii_isdigit(name[i]); };
  if (name.size() < 7 || (name[0] != 'N' && name[0] != 'S') || (name[3] != 'E' && name[3] != 'W') ||
      !std::ranges::all_of(std::array{1, 2, 4, 5, 6}, digit)) {
    return std::nullopt;
  }
  return glm::dvec2(std::stoi(name.substr(4, 3)) * (name[3] == 'W' ? -1 : 1),
                    std::stoi(name.substr(1, 2)) * (name[0] == 'S' ? -1 : 1));
}

absl::StatusOr<std::unique_ptr<Raster>> OpenTile(const std::string& path, std::unique_ptr<ByteStream> bytes,
                                                 std::optional<glm::dvec2> corner) {
  constexpr auto kSizes =
      std::to_array<std::pair<int, int>>({{1201, 1201}, {3601, 3601}, {1801, 3601}, {7201, 7201}});
  for (const auto& [width, height] : kSizes) {
    if (bytes->size() != uint64_t{2} * width * height) continue;
    if (!corner) return UnnamedSrtmTile(path);
    const glm::dvec2 cell = 1.0 / glm::dvec2(width - 1, height - 1);
    const Placement placement = {{corner->x - cell.x / 2, cell.x, 0, corner->y + 1 + cell.y / 2, 0, -cell.y},
                                 Wgs84()};
    return MakeRawRaster(std::move(bytes),
                         {.width = width,
                          .height = height,
                          .integer_bits = 16,
                          .is_signed = true,
                          .metres_per_unit = 1,
                          .placement = placement},
                         ByteOrder::kBig, -32768);
  }
  return DamagedSrtmTile(path, bytes->size());
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ListZippedHgt(const std::string& path) {
  VIC_ASSIGN_OR_RETURN(std::vector<std::string> entries, ListZip(path));
  // macOS adds a hidden twin of each file.
  std::erase_if(entries, [](const std::string& entry) {
    return ExtensionOf(entry) != ".hgt" || FileName(entry).starts_with('.');
  });
  if (!entries.empty()) return entries;
  return absl::InvalidArgumentError(
      absl::StrCat(path, " holds no .hgt file. Unpack it, and import the heightmap inside."));
}

absl::StatusOr<std::unique_ptr<Raster>> OpenZippedHgt(const std::string& path, const std::string& entry) {
  VIC_ASSIGN_OR_RETURN(std::unique_ptr<ByteStream> bytes, OpenZipEntry(path, entry));
  return OpenTile(path, std::move(bytes), CornerOf(entry) ? CornerOf(entry) : CornerOf(path));
}

absl::StatusOr<std::unique_ptr<Raster>> OpenGzippedHgt(const std::string& path) {
  VIC_ASSIGN_OR_RETURN(std::unique_ptr<ByteStream> bytes, OpenGzipFile(path));
  return OpenTile(path, std::move(bytes), CornerOf(path));
}

}  // namespace vicinity::cli
