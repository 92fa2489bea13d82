// vicinity-import: what `vicinity import` becomes, with the same arguments.
#include "cli/commands/commands.h"
#include "cli/import/import_terrain.h"

int main(int argc, char** argv) {
  namespace cli = vicinity::cli;
  cli::Globals globals;
  vicinity::Command program = cli::MakeProgram(globals);
  cli::AddImport(program, globals,
                 [&](const cli::TerrainOptions& options) { return cli::ImportTerrain(globals, options); });
  return program.Run(argc, argv);
}
