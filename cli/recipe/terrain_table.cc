#include "cli/recipe/terrain_table.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "proto/layers.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

bool IsKey(const std::string& name);

bool IsPair(const Value& value) { return value.type == Value::Type::kList && value.items.size() == 2; }

std::optional<glm::dvec2> AsPair(const Value& value) {
  if (!IsPair(value) || !value.items[0].AsNumber() || !value.items[1].AsNumber()) return std::nullopt;
  return glm::dvec2(value.items[0].number, value.items[1].number);
}

absl::Status ParseFiles(const Value& value, TerrainOptions& options) {
  if (!options.files.empty()) return value.place.Error("Give either file or files, not both.");
  const std::vector<Value> files = value.type == Value::Type::kList ? value.items : std::vector{value};
  if (files.empty()) return value.Expected("at least one path");
  for (const Value& file : files) {
    VIC_ASSIGN_OR_RETURN(options.files.emplace_back(), file.Path());
  }
  return absl::OkStatus();
}

absl::Status ParseSpacing(const Value& value, TerrainOptions& options) {
  options.spacing = value.AsNumber() ? glm::dvec2(value.number) : AsPair(value);
  if (options.spacing && Grid{.spacing = *options.spacing, .size = {2, 2}}.Validate().ok()) {
    return absl::OkStatus();
  }
  return value.Expected("metres from 1e-6 to 1e9, as in 2 or [2, 3]");
}

absl::Status ParseOrigin(const Value& value, TerrainOptions& options) {
  const std::optional<glm::dvec2> origin = AsPair(value);
  if (!origin) return value.Expected("x and z, as in [-500, 250]");
  options.origin = *origin;
  return absl::OkStatus();
}

absl::Status ParseFirst(const Value& value, TerrainOptions& options) {
  if (!IsPair(value) || !value.items[0].AsWholeNumber() || !value.items[1].AsWholeNumber())
    return value.Expected("two whole numbers, as in [0, -1024]");
  options.first = {*value.items[0].AsWholeNumber(), *value.items[1].AsWholeNumber()};
  return absl::OkStatus();
}

absl::Status ParseRegionSize(const Value& value, TerrainOptions& options) {
  for (int size = kMinRegionSize; size <= kMaxRegionSize; size *= 2) {
    if (value.AsWholeNumber() != size) continue;
    options.region_size = size;
    return absl::OkStatus();
  }
  return value.Expected(absl::StrCat("a power of two from ", kMinRegionSize, " to ", kMaxRegionSize));
}

absl::Status ParseHeightRange(const Value& value, TerrainOptions& options) {
  options.height_range = AsPair(value);
  if (options.height_range && options.height_range->x < options.height_range->y) return absl::OkStatus();
  return value.Expected("a height and a greater one, as in [-100, 900]");
}

absl::Status ParseHeightScale(const Value& value, TerrainOptions& options) {
  options.height_scale = value.AsNumber();
  return options.height_scale.value_or(0) != 0 ? absl::OkStatus() : value.Expected("a number other than 0");
}

absl::Status ParseEncoding(const Value& value, TerrainOptions& options) {
  if (value.IsText("terrarium")) options.encoding = HeightEncoding::kTerrarium;
  if (value.IsText("terrain-rgb")) options.encoding = HeightEncoding::kTerrainRgb;
  if (options.encoding != HeightEncoding::kNone) return absl::OkStatus();
  return value.Expected(R"("terrarium" or "terrain-rgb")");
}

absl::Status ParseNodata(const Value& value, TerrainOptions& options) {
  options.nodata = value.AsNumber();
  options.keep_voids = value.IsText("none");
  // NaN is a hole anyway.
  if (options.nodata || options.keep_voids || absl::EqualsIgnoreCase(value.text, "nan")) {
    return absl::OkStatus();
  }
  return value.Expected(R"(a number or "none")");
}

absl::Status ParseFlipRows(const Value& value, TerrainOptions& options) {
  if (!value.AsBoolean()) return value.Expected("true or false");
  options.flip_rows = *value.AsBoolean();
  return absl::OkStatus();
}

absl::Status ParseSize(const Value& value, TerrainOptions& options) {
  glm::i64vec2 size(0);
  const std::vector<std::string> parts = absl::StrSplit(value.text, absl::ByAnyChar("xX"));
  for (int axis = 0; axis < 2; ++axis) {
    if (IsPair(value)) size[axis] = value.items[axis].AsWholeNumber().value_or(0);
    if (parts.size() == 2 && !absl::SimpleAtoi(parts[axis], &size[axis])) size[axis] = 0;
  }
  if (std::min(size.x, size.y) < 2 || std::max(size.x, size.y) > INT32_MAX) {
    return value.Expected(R"(a width and a height of 2 samples or more, as in [1025, 513] or "1025x513")");
  }
  options.size = size;
  return absl::OkStatus();
}

absl::Status ParseByteOrder(const Value& value, TerrainOptions& options) {
  if (value.IsText("big")) options.byte_order = ByteOrder::kBig;
  if (value.IsText("little")) options.byte_order = ByteOrder::kLittle;
  return options.byte_order ? absl::OkStatus() : value.Expected(R"("big" or "little")");
}

absl::Status ParseLayers(const Value& value, TerrainOptions& options) {
  if (value.type != Value::Type::kTable) {
    return value.Expected(R"(a table of names and paths, as in { color = "color.png" })");
  }
  std::vector<LayerSpec> layers = {{kHeightLayer}};
  for (const Value& layer : value.items) {
    if (layer.type != Value::Type::kText && IsKey(layer.key)) {
      return layer.place.Error(
          absl::StrCat(layer.key, " is taken for a layer here. Move it above [terrain.layers]."));
    }
    layers.push_back({layer.key});
    if (const absl::Status valid = ValidateLayers(layers); !valid.ok()) {
      return layer.place.Error(std::string(valid.message()));
    }
    VIC_ASSIGN_OR_RETURN(const std::string path, layer.Path());
    options.layers.push_back({layer.key, path});
  }
  return absl::OkStatus();
}

struct Key {
  const char* name;
  absl::Status (*parse)(const Value&, TerrainOptions&);
  // The same on the command line, and how its value is written here.
  const char* option = nullptr;
  const char* form = nullptr;
};

constexpr auto kKeys = std::to_array<Key>({
    {"file", ParseFiles},
    {"files", ParseFiles},
    {"spacing", ParseSpacing, "--spacing", "M or [X, Z]"},
    {"origin", ParseOrigin, "--origin", "[X, Z]"},
    {"first", ParseFirst, "--first", "[X, Z]"},
    {"region_size", ParseRegionSize, "--region-size", "N"},
    {"height_range", ParseHeightRange, "--height-range", "[LO, HI]"},
    {"height_scale", ParseHeightScale, "--height-scale", "F"},
    {"encoding", ParseEncoding, "--encoding", R"("terrarium" or "terrain-rgb")"},
    {"nodata", ParseNodata, "--nodata", R"(V or "none")"},
    {"flip_rows", ParseFlipRows, "--flip-rows", "true"},
    {"size", ParseSize, "--size", "[W, H]"},
    {"byte_order", ParseByteOrder, "--byte-order", R"("big" or "little")"},
    {"layers", ParseLayers, "--layer", R"({ NAME = "FILE" })"},
});

bool IsKey(const std::string& name) { return std::ranges::count(kKeys, name, &Key::name) > 0; }

std::vector<std::string> KeyNames() {
  std::vector<std::string> names(kKeys.size());
  std::ranges::transform(kKeys, names.begin(), &Key::name);
  return names;
}

}  // namespace

absl::StatusOr<TerrainTable> ParseTerrainTable(const Value& table) {
  if (table.type != Value::Type::kTable) {
    return table.place.Error("A world has one terrain. Write it as [terrain], with its keys below.");
  }
  TerrainTable terrain = {.place = table.place};
  TerrainOptions& options = terrain.options;
  for (const Value& value : table.items) {
    const auto key = std::ranges::find(kKeys, value.key, &Key::name);
    if (key == kKeys.end()) return UnknownKey("[terrain]", value, KeyNames());
    VIC_RETURN_IF_ERROR(key->parse(value, options));
  }
  const Value* files = table.Find("file") != nullptr ? table.Find("file") : table.Find("files");
  if (files == nullptr)
    return table.place.Error(R"([terrain] needs a heightmap, as in file = "island.tif".)");
  if (options.height_range && options.encoding != HeightEncoding::kNone) {
    return table.Find("height_range")
        ->place.Error("An encoding gives metres already. Leave out height_range.");
  }
  for (const std::string& path : options.files) terrain.files.push_back({path, files->place});
  for (const LayerFile& layer : options.layers) {
    terrain.files.push_back({layer.file, table.Find("layers")->Find(layer.name)->place});
  }
  return terrain;
}

std::string AdviceForRecipe(const std::string& message) {
  std::vector<std::string> forms;
  for (const Key& key : kKeys) {
    if (key.option == nullptr || !absl::StrContains(message, absl::StrCat(" ", key.option))) continue;
    forms.push_back(absl::StrCat(key.option, " is ", key.name, " = ", key.form));
  }
  return forms.empty() ? "" : absl::StrCat("Under [terrain], ", absl::StrJoin(forms, "; "), ".");
}

}  // namespace vicinity::cli
