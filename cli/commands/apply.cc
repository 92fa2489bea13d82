#include <memory>

#include "cli/commands/commands.h"
#include "proto/status_macros.h"

namespace vicinity::cli {

void AddApply(Command& program, const Globals& globals,
              const std::function<absl::Status(const ApplyOptions&)>& apply) {
  const auto options = std::make_shared<ApplyOptions>();
  Command command = program.Subcommand("apply", "Make the world match a recipe",
                                       "vicinity -w island apply island.toml --watch\n\n"
                                       "island.toml:\n"
                                       "  [terrain]   # the options of `import terrain`, with underscores\n"
                                       "  file = \"island.png\"\n"
                                       "  spacing = 2\n"
                                       "  height_range = [-100, 900]\n"
                                       "  [[objects]]\n"
                                       "  file = \"village.csv\"\n"
                                       "  [[area]]    # the options of `import scene`\n"
                                       "  name = \"inn\"\n"
                                       "  file = \"inn.glb\"\n"
                                       "  position = [10, 0, 5]\n"
                                       "  [[model]]\n"
                                       "  name = \"pine\"\n"
                                       "  file = \"pine.glb\"\n"
                                       "  [[scatter]] # or [[district]], with preset = \"town\"\n"
                                       "  name = \"forest\"\n"
                                       "  models = [\"pine\"]\n"
                                       "  polygon = [[0, 0], [900, 0], [900, 700]]\n"
                                       "  density = 0.01");
  command.Option("RECIPE", "PATH", options->recipe, "A TOML file; the paths in it start from its folder");
  command.Require("RECIPE");
  command.Flag("--watch", options->watch, "Apply again whenever the recipe or a source is saved");
  command.Flag("--dry-run", options->dry_run, "Check the recipe and say what would change");
  command.Flag("--force", options->force,
               "Replace terrain, objects and marks that have committed edits, which are lost");
  command.Action([&globals, options, apply]() -> absl::Status {
    if (options->recipe.empty()) return UsageError("Name a recipe.");
    if (!options->dry_run || !globals.target().empty()) VIC_RETURN_IF_ERROR(globals.CheckTarget());
    return apply(*options);
  });
}

}  // namespace vicinity::cli
