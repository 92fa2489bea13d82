#include <memory>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "cli/arguments.h"
#include "cli/commands/commands.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

// As typed. Empty if not given.
struct TerrainArguments {
  std::vector<std::string> files;
  std::string spacing;
  std::string origin;
  std::string first;
  int64_t region_size = kDefaultRegionSize;
  std::string height_range;
  std::string height_scale;
  std::string encoding;
  std::string nodata;
  std::string size;
  std::string byte_order;
  std::vector<std::string> layers;
  bool flip_rows = false;
  bool dry_run = false;
  bool force = false;
};

std::optional<glm::dvec2> ParsePair(const std::string& text) {
  const std::vector<std::string> parts = absl::StrSplit(text, ',');
  if (parts.size() != 2) return std::nullopt;
  const std::optional<double> first = ParseFinite(parts[0]);
  const std::optional<double> second = ParseFinite(parts[1]);
  return first && second ? std::optional(glm::dvec2(*first, *second)) : std::nullopt;
}

absl::Status Expected(const char* option, const char* form, const std::string& text) {
  return UsageError(absl::StrFormat("%s takes %s, not \"%s\".", option, form, text));
}

absl::Status ParsePlacement(const TerrainArguments& arguments, TerrainOptions& options) {
  VIC_RETURN_IF_ERROR(CheckRegionSize(arguments.region_size));
  options.region_size = static_cast<int>(arguments.region_size);
  if (!arguments.spacing.empty()) {
    const std::optional<double> both = ParseFinite(arguments.spacing);
    options.spacing = both ? glm::dvec2(*both) : ParsePair(arguments.spacing);
    if (!options.spacing || !Grid{.spacing = *options.spacing, .size = {2, 2}}.Validate().ok()) {
      return Expected("--spacing", "metres from 1e-6 to 1e9, as M or X,Z", arguments.spacing);
    }
  }
  if (!arguments.origin.empty()) {
    const std::optional<glm::dvec2> origin = ParsePair(arguments.origin);
    if (!origin) return Expected("--origin", "two numbers, as in -500,250", arguments.origin);
    options.origin = *origin;
  }
  if (!arguments.first.empty()) {
    const std::vector<std::string> parts = absl::StrSplit(arguments.first, ',');
    if (parts.size() != 2 || !absl::SimpleAtoi(parts[0], &options.first.x) ||
        !absl::SimpleAtoi(parts[1], &options.first.y))
      return Expected("--first", "two whole numbers, as in 0,-1024", arguments.first);
  }
  return absl::OkStatus();
}

absl::Status ParseHeights(const TerrainArguments& arguments, TerrainOptions& options) {
  if (!arguments.height_range.empty()) {
    options.height_range = ParsePair(arguments.height_range);
    if (!options.height_range || options.height_range->x >= options.height_range->y) {
      return Expected("--height-range", "a height and a greater one, as in -100,900", arguments.height_range);
    }
  }
  if (!arguments.height_scale.empty()) {
    options.height_scale = ParseFinite(arguments.height_scale);
    if (options.height_scale.value_or(0) == 0) {
      return Expected("--height-scale", "a number other than 0", arguments.height_scale);
    }
  }
  if (arguments.encoding == "terrarium") {
    options.encoding = HeightEncoding::kTerrarium;
  } else if (arguments.encoding == "terrain-rgb") {
    options.encoding = HeightEncoding::kTerrainRgb;
  } else if (!arguments.encoding.empty()) {
    return Expected("--encoding", "terrarium or terrain-rgb", arguments.encoding);
  }
  options.keep_voids = arguments.nodata == "none";
  // NaN is a hole anyway.
  if (!arguments.nodata.empty() && !options.keep_voids && !absl::EqualsIgnoreCase(arguments.nodata, "nan")) {
    options.nodata = ParseFinite(arguments.nodata);
    if (!options.nodata) return Expected("--nodata", "a number or none", arguments.nodata);
  }
  return absl::OkStatus();
}

absl::Status ParseRawLayout(const TerrainArguments& arguments, TerrainOptions& options) {
  if (!arguments.size.empty()) {
    const std::vector<std::string> counts = absl::StrSplit(arguments.size, absl::ByAnyChar("xX"));
    glm::i64vec2 size(0, 0);
    if (counts.size() != 2 || !absl::SimpleAtoi(counts[0], &size.x) ||
        !absl::SimpleAtoi(counts[1], &size.y)) {
      return Expected("--size", "two counts, as in 1025x513", arguments.size);
    }
    options.size = size;
  }
  if (arguments.byte_order == "big") {
    options.byte_order = ByteOrder::kBig;
  } else if (arguments.byte_order == "little") {
    options.byte_order = ByteOrder::kLittle;
  } else if (!arguments.byte_order.empty()) {
    return Expected("--byte-order", "big or little", arguments.byte_order);
  }
  return absl::OkStatus();
}

absl::StatusOr<TerrainOptions> Parse(const TerrainArguments& arguments) {
  TerrainOptions options = {.files = arguments.files,
                            .flip_rows = arguments.flip_rows,
                            .dry_run = arguments.dry_run,
                            .force = arguments.force};
  VIC_RETURN_IF_ERROR(ParsePlacement(arguments, options));
  VIC_RETURN_IF_ERROR(ParseHeights(arguments, options));
  VIC_RETURN_IF_ERROR(ParseRawLayout(arguments, options));
  for (const std::string& layer : arguments.layers) {
    const size_t equals = layer.find('=');
    if (equals == std::string::npos) return Expected("--layer", "NAME=FILE, as in splat=splat.png", layer);
    options.layers.push_back({layer.substr(0, equals), layer.substr(equals + 1)});
  }
  if (const absl::Status valid = CheckTerrainOptions(options); !valid.ok()) {
    return UsageError(std::string(valid.message()));
  }
  return options;
}

}  // namespace

Command AddImport(Command& program, const Globals& globals,
                  const std::function<absl::Status(const TerrainOptions&)>& import_terrain) {
  const auto arguments = std::make_shared<TerrainArguments>();
  Command import = program.Subcommand("import", "Bring files into the world",
                                      "vicinity -w whites import terrain N44W072.hgt\n"
                                      "  vicinity -w whites import scene hut.glb --area hut\n"
                                      "  vicinity -w whites import objects huts.csv");
  Command command = import.Subcommand(
      "terrain", "Replace the terrain with GeoTIFF, .hgt, PNG, RAW, EXR, Terrain3D regions and more",
      "vicinity -w whites import terrain N44W072.hgt\n"
      "  vicinity -w island import terrain island.png --spacing 2 --height-range -100,900\n"
      "  vicinity -w demo import terrain project/demo/data");
  command.Option("FILE", "PATH", arguments->files,
                 "A heightmap, georeferenced tiles or Terrain3D regions, or a folder of those");
  command.Require("FILE");
  command.Option("--spacing", "M|X,Z", arguments->spacing,
                 "Metres between samples (default: from the georeferencing, else 1)");
  command.Option("--origin", "X,Z", arguments->origin, "Where sample 0,0 stands (default 0,0)");
  command.Option("--first", "X,Z", arguments->first, "The index of the file's first sample (default 0,0)");
  AddRegionSize(command, arguments->region_size);
  command.Option("--height-range", "LO,HI", arguments->height_range,
                 "Metres at the ends of the sample type's range (floats: 0 and 1)");
  command.Option("--height-scale", "F", arguments->height_scale,
                 "Multiply the heights by F: 0.3048 for feet");
  command.Option("--encoding", "NAME", arguments->encoding,
                 "Heights are packed in RGB: terrarium or terrain-rgb");
  command.Option("--nodata", "V|none", arguments->nodata,
                 "A value that marks a hole; none keeps every number");
  command.Option("--size", "WxH", arguments->size, "The samples in a RAW file (default: a square)");
  command.Option("--byte-order", "big|little", arguments->byte_order, "Of RAW files (default little)");
  command.Option("--layer", "NAME=FILE", arguments->layers,
                 "A further layer, from an image; repeat it for more");
  command.Flag("--flip-rows", arguments->flip_rows, "Reverse the order of the rows");
  command.Flag("--dry-run", arguments->dry_run, "Read and describe the files, and change nothing");
  AddForce(command, arguments->force);
  command.Action([&globals, arguments, import_terrain]() -> absl::Status {
    VIC_ASSIGN_OR_RETURN(const TerrainOptions options, Parse(*arguments));
    if (!options.dry_run) VIC_RETURN_IF_ERROR(globals.CheckTarget());
    return import_terrain(options);
  });
  return import;
}

}  // namespace vicinity::cli
