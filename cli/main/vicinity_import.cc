// vicinity-import: what `import terrain`, `import scene`, `apply` and `export` become, with the same
// arguments.
#include "cli/areas/export_scene.h"
#include "cli/areas/import_scene.h"
#include "cli/commands/commands.h"
#include "cli/export/export_terrain.h"
#include "cli/import/import_terrain.h"
#include "cli/output.h"
#include "cli/recipe/recipe.h"
#include "cli/recipe/watch.h"
#include "proto/status_macros.h"

int main(int argc, char** argv) {
  namespace cli = vicinity::cli;
  cli::Globals globals;
  vicinity::Command program = cli::MakeProgram(globals);
  vicinity::Command import =
      cli::AddImport(program, globals, [&](const cli::TerrainOptions& options) -> absl::Status {
        VIC_ASSIGN_OR_RETURN(const cli::ImportReport report, cli::ImportTerrain(globals, options));
        return cli::Print(globals.json ? report.json.Line() : report.text);
      });
  cli::AddImportScene(import, globals,
                      [&](const cli::SceneOptions& options) { return cli::ImportScene(globals, options); });
  cli::AddApply(program, globals, [&](const cli::ApplyOptions& options) {
    return options.watch ? cli::Watch(globals, options) : cli::ApplyOnce(globals, options);
  });
  vicinity::Command exports = cli::AddExport(program, globals, [&](const cli::ExportOptions& options) {
    return cli::ExportTerrain(globals, options);
  });
  cli::AddExportScene(exports, globals, [&](const cli::SceneExportOptions& options) {
    return cli::ExportScene(globals, options);
  });
  return program.Run(argc, argv);
}
