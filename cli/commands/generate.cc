#include <filesystem>
#include <limits>
#include <memory>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "cli/arguments.h"
#include "cli/commands/commands.h"
#include "cli/daemon_imports.h"
#include "cli/import/generated_terrain.h"
#include "cli/output.h"
#include "cli/terrain_report.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

namespace fs = std::filesystem;

// A little under what generated terrain takes on disk, pyramid included.
constexpr double kStoredBytesPerSample = 3.5;
constexpr double kMaxSamples = 1e11;

struct GenerateOptions {
  std::string regions;
  int64_t region_size = kDefaultRegionSize;
  int64_t seed = 1;
  bool force = false;
};

absl::StatusOr<Grid> ParseGrid(const GenerateOptions& options) {
  VIC_RETURN_IF_ERROR(CheckRegionSize(options.region_size));
  const std::vector<std::string> counts = absl::StrSplit(options.regions, absl::ByAnyChar("xX"));
  Grid grid = {.region_size = static_cast<int>(options.region_size)};
  for (int axis = 0; axis < 2; ++axis) {
    uint32_t count = 0;
    if (counts.size() != 2 || !absl::SimpleAtoi(counts[axis], &count) || count == 0) {
      return UsageError("--regions takes two counts, as in 8x8, not \"" + options.regions + "\".");
    }
    grid.size[axis] = count * options.region_size + 1;
  }
  return grid;
}

// On the disk that holds the folder, or will. Infinite if that is not known.
double FreeBytes(const std::string& folder) {
  std::error_code error;
  for (fs::path path = fs::absolute(folder, error); path.has_relative_path(); path = path.parent_path()) {
    const fs::space_info space = fs::space(path, error);
    if (!error) return static_cast<double>(space.available);
  }
  return std::numeric_limits<double>::infinity();
}

absl::Status CheckSize(const Globals& globals, const GenerateOptions& options, const Grid& grid) {
  const double samples = static_cast<double>(grid.size[0]) * static_cast<double>(grid.size[1]);
  if (samples > kMaxSamples) {
    return UsageError(
        absl::StrFormat("%s regions of size %d are %.3g samples, and the limit is %.3g. Ask for fewer.",
                        options.regions, grid.region_size, samples, kMaxSamples));
  }
  const double needed = samples * kStoredBytesPerSample;
  const double free = FreeBytes(globals.world);
  if (needed > free) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("%s regions of size %d take about %s, and the disk of %s has %s free. Ask for fewer.",
                        options.regions, grid.region_size, FormatBytes(static_cast<uint64_t>(needed)),
                        globals.world, FormatBytes(static_cast<uint64_t>(free))));
  }
  return grid.Validate();
}

absl::Status Generate(const Globals& globals, const GenerateOptions& options) {
  VIC_ASSIGN_OR_RETURN(const Grid grid, ParseGrid(options));
  VIC_RETURN_IF_ERROR(CheckSize(globals, options, grid));
  VIC_ASSIGN_OR_RETURN(const v1::ImportTerrainResponse stored,
                       ReplaceTerrain(globals, grid, GeneratedLayers(), GeneratedTerrain(grid, options.seed),
                                      {.force = options.force}));
  for (const std::string& warning : StoredWarnings(stored)) Warn(warning);
  return Print(globals.json ? StoredJson(stored).Line() : StoredText(stored));
}

}  // namespace

void AddGenerate(Command& program, const Globals& globals) {
  const auto options = std::make_shared<GenerateOptions>();
  Command command = program.Subcommand("generate", "Replace the terrain with fractal mountains",
                                       "vicinity -w island generate --regions 8x8 --seed 7");
  command.Option("--regions", "WxH", options->regions, "Regions along X and along Z");
  command.Require("--regions");
  AddRegionSize(command, options->region_size);
  command.Option("--seed", "S", options->seed, std::numeric_limits<int64_t>::min(),
                 std::numeric_limits<int64_t>::max(), "The same seed gives the same terrain (default 1)");
  AddForce(command, options->force);
  command.Action([&globals, options] { return Generate(globals, *options); });
}

}  // namespace vicinity::cli
