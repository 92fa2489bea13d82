#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/commands/commands.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

absl::StatusOr<ExportFormat> FormatOf(const std::string& file) {
  if (absl::EndsWithIgnoreCase(file, ".r32")) return ExportFormat::kR32;
  if (absl::EndsWithIgnoreCase(file, ".tif") || absl::EndsWithIgnoreCase(file, ".tiff")) {
    return ExportFormat::kTiff;
  }
  return UsageError(absl::StrCat("The ending of \"", file, "\" names no format. Use .tif or .r32."));
}

}  // namespace

Command AddExport(Command& program, const Globals& globals,
                  const std::function<absl::Status(const ExportOptions&)>& export_terrain) {
  const auto options = std::make_shared<ExportOptions>();
  Command parent = program.Subcommand("export", "Write parts of the world to files",
                                      "vicinity -w island export terrain island.tif\n"
                                      "  vicinity -w island export scene inn edited.glb\n"
                                      "  vicinity -w island export instances trees.csv");
  Command command =
      parent.Subcommand("terrain", "Write the terrain's samples as GeoTIFF or raw floats",
                        "vicinity -w island export terrain island.tif\n"
                        "  vicinity -w island export terrain colours.tif --layer color --overlay save1");
  command.Option("FILE", "PATH", options->file, "Ends in .tif, or in .r32 for little-endian float32");
  command.Require("FILE");
  command.Option("--overlay", "NAME", options->overlay,
                 "With this overlay's edits (default: the base alone)");
  command.Option("--layer", "NAME", options->layer, "The layer to write (default height)");
  command.Action([&globals, options, export_terrain]() -> absl::Status {
    VIC_ASSIGN_OR_RETURN(options->format, FormatOf(options->file));
    if (const absl::Status valid = ValidateOverlayName(options->overlay); !valid.ok()) {
      return UsageError(std::string(valid.message()));
    }
    if (const absl::Status valid = ValidateLayer({options->layer}); !valid.ok()) {
      return UsageError(std::string(valid.message()));
    }
    VIC_RETURN_IF_ERROR(globals.CheckTarget());
    return export_terrain(*options);
  });
  return parent;
}

}  // namespace vicinity::cli
