#include "cli/import/terrain3d_source.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "cli/import/formats/file_checks.h"
#include "cli/import/terrain3d_file.h"
#include "cli/output.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

constexpr uint32_t kHoleBit = 1 << 2;
constexpr int64_t kSampleBytes = 4;  // In each of the three layers.
constexpr int64_t kLayers = 3;

// Takes "_07" or "-07" off the front of `text`.
std::optional<int64_t> ConsumeCoordinate(absl::string_view& text) {
  const bool negative = absl::ConsumePrefix(&text, "-");
  if (!negative && !absl::ConsumePrefix(&text, "_")) return std::nullopt;
  const size_t digits = text.find_first_not_of("0123456789");
  if (digits == 0 || digits > 6) return std::nullopt;
  const int64_t number = std::stoi(std::string(text.substr(0, digits)));
  text.remove_prefix(digits);
  return negative ? -number : number;
}

// A file cannot be read in part, so it is held whole.
class Terrain3dSheet final : public Sheet {
 public:
  Terrain3dSheet(SheetPlace place, const TerrainOptions& options, SampleStore& store,
                 std::shared_ptr<uint64_t> infinite)
      : Sheet(std::move(place)), options_(&options), store_(&store), infinite_(std::move(infinite)) {}

  absl::Status Hold(const Range& /*rows*/) override {
    if (maps_ != nullptr) return absl::OkStatus();
    VIC_ASSIGN_OR_RETURN(Terrain3dRegion region, ReadTerrain3dRegion(place().name));
    if (region.size != size()) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "%s has a region size of %d, and the first file one of %d. Import the files of one terrain only.",
          place().name, region.size, size()));
    }
    MarkHoles(region);
    const int64_t map_bytes = size() * size() * kSampleBytes;
    VIC_ASSIGN_OR_RETURN(maps_, store_->Allocate(kLayers * map_bytes));
    VIC_RETURN_IF_ERROR(maps_->Write(0, std::as_bytes(std::span(region.heights))));
    VIC_RETURN_IF_ERROR(maps_->Write(map_bytes, std::as_bytes(std::span(region.control))));
    return maps_->Write(2 * map_bytes, std::as_bytes(std::span(region.colour)));
  }

  void Release() override { maps_.reset(); }

  absl::Status Copy(int64_t layer, int64_t column, int64_t row, std::span<std::byte> samples) const override {
    const Rect& window = place().window;
    const int64_t index = (layer * size() + row - window.z.first) * size() + column - window.x.first;
    return maps_->Read(index * kSampleBytes, samples);
  }

 private:
  int64_t size() const { return place().window.x.size(); }

  void MarkHoles(Terrain3dRegion& region) const {
    const double scale = options_->height_scale.value_or(1);
    for (size_t i = 0; i < region.heights.size(); ++i) {
      const double height = region.heights[i] * scale;
      const bool infinite = std::abs(height) > std::numeric_limits<float>::max();
      const bool hole = (region.control[i] & kHoleBit) != 0 && !options_->keep_voids;
      if (infinite && !hole) ++*infinite_;
      region.heights[i] = infinite || hole ? NAN : static_cast<float>(height);
    }
  }

  const TerrainOptions* options_;
  SampleStore* store_;
  std::shared_ptr<uint64_t> infinite_;
  std::unique_ptr<SampleStore::Block> maps_;
};

absl::Status CheckOptions(const TerrainOptions& options) {
  for (const auto& [given, option] : std::initializer_list<std::pair<bool, const char*>>{
           {options.height_range.has_value(), "--height-range"},
           {options.encoding != HeightEncoding::kNone, "--encoding"},
           {options.nodata.has_value(), "--nodata"},
           {options.first != glm::i64vec2(0), "--first"},
           {options.flip_rows, "--flip-rows"},
           {options.size.has_value(), "--size"},
           {options.byte_order.has_value(), "--byte-order"}}) {
    if (!given) continue;
    return absl::InvalidArgumentError(
        absl::StrFormat("Terrain3D's files give their own layout, heights and holes. Leave out %s.", option));
  }
  return absl::OkStatus();
}

// By z and x.
using Locations = std::map<std::pair<int64_t, int64_t>, std::string>;

absl::StatusOr<Locations> Locate(const std::vector<std::string>& paths) {
  Locations locations;
  for (const std::string& path : paths) {
    VIC_RETURN_IF_ERROR(CheckFile(path).status());
    if (ExtensionOf(path) != ".res") {
      return absl::InvalidArgumentError(absl::StrFormat(
          "%s cannot be joined to Terrain3D's region files. Import one kind or the other.", path));
    }
    const std::optional<glm::i64vec2> location = Terrain3dLocation(path);
    if (!location) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "%s: only its name tells where a Terrain3D region lies. Name it as in terrain3d_00-01.res.", path));
    }
    const auto [known, added] = locations.try_emplace({location->y, location->x}, path);
    if (!added) {
      return absl::InvalidArgumentError(absl::StrFormat("%s and %s are both region (%d, %d). Leave out one.",
                                                        known->second, path, location->x, location->y));
    }
  }
  return locations;
}

}  // namespace

std::optional<glm::i64vec2> Terrain3dLocation(const std::string& path) {
  const std::string name = absl::AsciiStrToLower(std::filesystem::path(path).filename().string());
  absl::string_view rest = name;
  if (!absl::ConsumePrefix(&rest, "terrain3d")) return std::nullopt;
  const std::optional<int64_t> x = ConsumeCoordinate(rest);
  const std::optional<int64_t> z = ConsumeCoordinate(rest);
  return x && z && rest == ".res" ? std::optional(glm::i64vec2(*x, *z)) : std::nullopt;
}

absl::StatusOr<TerrainSource> OpenTerrain3d(const std::vector<std::string>& paths,
                                            const TerrainOptions& options) {
  VIC_RETURN_IF_ERROR(CheckOptions(options));
  VIC_ASSIGN_OR_RETURN(const Locations locations, Locate(paths));
  VIC_ASSIGN_OR_RETURN(const Terrain3dRegion first, ReadTerrain3dRegion(locations.begin()->second));
  TerrainSource source = {.name = NameOfFiles(locations.begin()->second, locations.size()),
                          .layers = {{kHeightLayer, SampleType::kFloat32},
                                     {"control", SampleType::kUint32},
                                     {"color", SampleType::kRgba8}}};
  const auto infinite = std::make_shared<uint64_t>(0);
  const auto samples = [&](int64_t region) {
    return Range{region * first.size, (region + 1) * first.size - 1};
  };
  glm::i64vec2 least(std::numeric_limits<int64_t>::max());
  glm::i64vec2 most(std::numeric_limits<int64_t>::min());
  for (const auto& [location, path] : locations) {
    const Rect window = {samples(location.second), samples(location.first)};
    least = {std::min(least.x, window.x.first), std::min(least.y, window.z.first)};
    most = {std::max(most.x, window.x.last), std::max(most.y, window.z.last)};
    source.sheets.push_back(std::make_unique<Terrain3dSheet>(SheetPlace{path, window, {0, kLayers - 1}},
                                                             options, source.resources->store, infinite));
  }
  source.grid = {.region_size = options.region_size,
                 .origin = options.origin,
                 .spacing = options.spacing.value_or(glm::dvec2(1)),
                 .first = least,
                 .size = most - least + int64_t{1}};
  source.reviews.emplace_back([infinite, name = source.name]() -> std::vector<std::string> {
    if (*infinite == 0) return {};
    return {absl::StrFormat("%s: an infinite height was taken as a hole in %s.", name,
                            FormatCount(*infinite, "sample"))};
  });
  return source;
}

}  // namespace vicinity::cli
