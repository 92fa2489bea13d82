#include "bench/world_recipe.h"

#include <bit>
#include <cstring>

#include "cli/import/generated_terrain.h"
#include "cli/import/terrain3d_file.h"
#include "common/world_folder.h"
#include "proto/grid.h"
#include "proto/hash.h"
#include "proto/status_macros.h"
#include "proto/strip_codec.h"

namespace vicinity::bench {
namespace {

// Raise it whenever the world or the streamers' files would come out differently.
constexpr int kRecipeVersion = 1;

constexpr uint64_t kSeed = 1;
constexpr int kSourceWidth = 1024;
constexpr int kSourceDepth = 2048;
constexpr int kSide = kRegionSize + 1;
constexpr int kStrips = kRegionSize / kStripRows;
constexpr Sample kStampMask = std::bit_ceil(Sample{kRegions * kStrips}) - 1;

int Reflect(int index, int size) {
  const int period = 2 * (size - 1);
  return std::min(index % period, period - index % period);
}

}  // namespace

absl::StatusOr<WorldRecipe> WorldRecipe::Load(const std::filesystem::path& test_data) {
  WorldRecipe recipe;
  std::error_code ignored;
  recipe.generated_ = !std::filesystem::exists(test_data / "terrain3d", ignored);
  VIC_RETURN_IF_ERROR(recipe.generated_ ? recipe.GenerateSource()
                                        : recipe.ReadSource(test_data / "terrain3d"));
  return recipe;
}

Grid WorldRecipe::GridOf(int region_size) {
  return {.region_size = region_size, .size = {kColumns * kRegionSize + 1, kRows * kRegionSize + 1}};
}

std::vector<LayerSpec> WorldRecipe::Layers() {
  return {{kLayerNames[0], SampleType::kFloat32},
          {kLayerNames[1], SampleType::kUint32},
          {kLayerNames[2], SampleType::kRgba8}};
}

absl::Status WorldRecipe::ReadSource(const std::filesystem::path& folder) {
  for (const char* name : {"terrain3d_00-01.res", "terrain3d_00_00.res"}) {
    VIC_ASSIGN_OR_RETURN(const Terrain3dRegion region, ReadTerrain3dRegion(folder / name));
    if (region.size != kSourceWidth) {
      return absl::InvalidArgumentError(absl::StrCat((folder / name).string(), " has ", region.size,
                                                     " samples a side, not ", kSourceWidth, "."));
    }
    for (const float height : region.heights) source_[0].push_back(std::bit_cast<Sample>(height));
    source_[1].insert(source_[1].end(), region.control.begin(), region.control.end());
    source_[2].insert(source_[2].end(), region.colour.begin(), region.colour.end());
  }
  return absl::OkStatus();
}

absl::Status WorldRecipe::GenerateSource() {
  const Grid grid = {.region_size = kSourceWidth, .size = {kSourceWidth + 1, kSourceDepth + 1}};
  const RegionFiller generate = GeneratedTerrain(grid, kSeed);
  std::array<std::vector<Sample>, kLayers> region;
  std::array<std::span<std::byte>, kLayers> spans;
  for (int layer = 0; layer < kLayers; ++layer) {
    region[layer].resize(grid.side() * grid.side());
    spans[layer] = std::as_writable_bytes(std::span(region[layer]));
  }
  for (int z = 0; z < kSourceDepth / kSourceWidth; ++z) {
    VIC_RETURN_IF_ERROR(generate(0, z, spans).status());
    for (int layer = 0; layer < kLayers; ++layer) {
      for (int row = 0; row < kSourceWidth; ++row) {
        const auto first = region[layer].begin() + row * grid.side();
        source_[layer].insert(source_[layer].end(), first, first + kSourceWidth);
      }
    }
  }
  return absl::OkStatus();
}

std::string WorldRecipe::Fingerprint() const {
  std::string hashes;
  for (const std::vector<Sample>& layer : source_) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(layer));
    hashes += AsBytes(HashContent({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
    hashes += AsBytes(HashContent(EncodeStrip(bytes.data(), {kSide, kStripRows, sizeof(Sample)})));
  }
  return absl::StrCat(kRecipeVersion, "-", kFormatVersion, "-", ToHex(HashContent(hashes)));
}

void WorldRecipe::Fill(Place place, int layer, std::span<std::byte> samples) const {
  std::array<int, kSide> columns{};
  for (int i = 0; i < kSide; ++i) columns[i] = Reflect(place.x * kRegionSize + i, kSourceWidth);
  std::array<Sample, kSide> row{};
  for (int j = 0; j < kSide; ++j) {
    const Sample* source = &source_[layer][Reflect(place.z * kRegionSize + j, kSourceDepth) * kSourceWidth];
    for (int i = 0; i < kSide; ++i) row[i] = source[columns[i]];
    // The middle of a strip is on no shared edge, and every level of the pyramid keeps it.
    if (j % kStripRows == kStripRows / 2) {
      Sample& middle = row[kRegionSize / 2];
      middle = (middle & ~kStampMask) | (place.index() * kStrips + j / kStripRows);
    }
    std::memcpy(&samples[j * sizeof(row)], row.data(), sizeof(row));
  }
}

}  // namespace vicinity::bench
