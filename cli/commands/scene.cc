// `import scene` and `export scene`, as far as both programs parse them.
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/areas/mark.h"
#include "cli/arguments.h"
#include "cli/commands/commands.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

// As typed. Empty if not given; the lists tell that from an empty value.
struct SceneArguments {
  SceneOptions options;
  std::vector<std::string> parents;
  std::vector<std::string> groups;
  std::string position;
  std::string rotation;
  std::string scale;
  std::string open;
  std::string close;
  std::string stand_in;
  std::string stand_in_distance;
};

template <typename T>
absl::Status SetNumbers(const char* option, const std::string& text,
                        std::optional<T> (*convert)(std::span<const double>), const char* form,
                        std::optional<T>& target) {
  if (text.empty()) return absl::OkStatus();
  target = convert(ParseNumbers(text, ','));
  return target ? absl::OkStatus()
                : UsageError(absl::StrCat(option, " takes ", form, ", not \"", text, "\"."));
}

absl::StatusOr<SceneOptions> Parse(const SceneArguments& arguments) {
  SceneOptions options = arguments.options;
  if (options.file.empty()) return UsageError("Name a file.");
  VIC_RETURN_IF_ERROR(AsUsageError(ValidateObjectName(options.area, "The area's name")));
  if (arguments.parents.size() > 1) return UsageError("Give --parent once.");
  if (!arguments.parents.empty()) options.parent = arguments.parents[0];
  if (!options.parent.value_or("").empty())
    VIC_RETURN_IF_ERROR(AsUsageError(ValidateObjectName(*options.parent, "The parent's name")));
  if (!arguments.groups.empty()) {
    options.groups = SplitNames(absl::StrJoin(arguments.groups, ","));
    for (const std::string& group : *options.groups)
      VIC_RETURN_IF_ERROR(AsUsageError(ValidateObjectName(group, "A group's name")));
  }
  VIC_RETURN_IF_ERROR(
      SetNumbers("--position", arguments.position, PositionOf, kPositionForm, options.position));
  VIC_RETURN_IF_ERROR(
      SetNumbers("--rotation", arguments.rotation, RotationOf, kRotationForm, options.rotation));
  VIC_RETURN_IF_ERROR(SetNumbers("--scale", arguments.scale, ScaleOf, kScaleForm, options.scale));
  options.refit = arguments.open == "auto";
  if (!options.refit)
    VIC_RETURN_IF_ERROR(SetNumbers("--open", arguments.open, ExtentOf, kExtentForm, options.open));
  VIC_RETURN_IF_ERROR(SetNumbers("--close", arguments.close, ExtentOf, kExtentForm, options.close));
  VIC_RETURN_IF_ERROR(SetNumbers("--stand-in-distance", arguments.stand_in_distance, DistanceOf,
                                 kDistanceForm, options.stand_in_distance));
  if (!arguments.stand_in.empty()) options.stand_in = arguments.stand_in == "none" ? "" : arguments.stand_in;
  if (!options.stand_in_scene.empty() && (arguments.stand_in == "none" || arguments.stand_in == kAutoStandIn))
    return UsageError(absl::StrCat("--stand-in-scene does not go with --stand-in ", arguments.stand_in, "."));
  return options;
}

}  // namespace

void AddImportScene(Command& import, const Globals& globals,
                    const std::function<absl::Status(const SceneOptions&)>& import_scene) {
  const auto arguments = std::make_shared<SceneArguments>();
  SceneOptions& options = arguments->options;
  Command command = import.Subcommand(
      "scene", "Add or replace an area from glTF; a replaced one keeps the settings that are not given",
      "vicinity -w island import scene village.glb --area village --position 400,12,-80 --stand-in auto\n"
      "  vicinity -w island import scene inn.glb --area inn --parent village --open 30 --close 40");
  command.Option("FILE", "PATH", options.file, "A .gltf or .glb file");
  command.Require("FILE");
  command.Option("--area", "NAME", options.area, "The area's name");
  command.Require("--area");
  command.Option("--scene", "NAME|INDEX", options.scene,
                 "Which of the file's scenes (default: the file's choice)");
  command.Option("--parent", "AREA", arguments->parents,
                 "The area that it is inside, and is placed relative to");
  command.Option("--position", "X,Y,Z", arguments->position, "Of its mark (default 0,0,0)");
  command.Option("--rotation", "DEGREES|X,Y,Z,W", arguments->rotation, "About Y, or as a quaternion");
  command.Option("--scale", "F|X,Y,Z", arguments->scale, "Of the scene, but not of its trigger");
  command.Option("--open", "R|X,Y,Z|auto", arguments->open,
                 "A radius, or a box's half extents (default: 100 m beyond the scene)");
  command.Option("--close", "R|X,Y,Z", arguments->close, "The same, no smaller (default: 1.25 times that)");
  command.Option("--group", "NAME", arguments->groups, "A group that it is in; repeat it for more");
  command.Option("--stand-in", "FILE|auto|none", arguments->stand_in, "What is shown while it is closed");
  command.Option("--stand-in-scene", "NAME|INDEX", options.stand_in_scene,
                 "A scene of the stand-in's file, or else of FILE");
  command.Option("--stand-in-distance", "M", arguments->stand_in_distance,
                 "How far away the stand-in is shown (default 1000)");
  command.Flag("--dry-run", options.dry_run, "Read the files and say what would change");
  command.Flag("--force", options.force,
               "Replace marks and objects that have committed edits, which are lost");
  command.Action([&globals, arguments, import_scene]() -> absl::Status {
    VIC_ASSIGN_OR_RETURN(const SceneOptions parsed, Parse(*arguments));
    if (!parsed.dry_run || !globals.target().empty()) VIC_RETURN_IF_ERROR(globals.CheckTarget());
    return import_scene(parsed);
  });
}

void AddExportScene(Command& parent, const Globals& globals,
                    const std::function<absl::Status(const SceneExportOptions&)>& export_scene) {
  const auto options = std::make_shared<SceneExportOptions>(SceneExportOptions{.overlay = kBaseOverlay});
  Command command = parent.Subcommand("scene", "Write an area as glTF, relative to its mark",
                                      "vicinity -w island export scene inn edited.glb --overlay draft");
  command.Option("AREA", "NAME", options->area, "The area");
  command.Require("AREA");
  command.Option("FILE", "PATH", options->file, "Ends in .glb");
  command.Require("FILE");
  command.Option("--overlay", "NAME", options->overlay,
                 "With this overlay's edits (default: the base alone)");
  command.Flag("--force", options->force,
               "Replace a file that is an area's source, or not an earlier export");
  command.Action([&globals, options, export_scene]() -> absl::Status {
    VIC_RETURN_IF_ERROR(AsUsageError(ValidateObjectName(options->area, "The area's name")));
    if (!absl::EndsWithIgnoreCase(options->file, ".glb"))
      return UsageError(
          absl::StrCat("A scene is written as binary glTF, so \"", options->file, "\" must end in .glb."));
    VIC_RETURN_IF_ERROR(AsUsageError(ValidateOverlayName(options->overlay)));
    VIC_RETURN_IF_ERROR(globals.CheckTarget());
    return export_scene(*options);
  });
}

}  // namespace vicinity::cli
