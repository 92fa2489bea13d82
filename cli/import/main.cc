// vicinity-import: what `vicinity import` becomes, with the same arguments.
#include "cli/commands/commands.h"
#include "cli/import/import_terrain.h"
#include "cli/output.h"
#include "proto/status_macros.h"

int main(int argc, char** argv) {
  namespace cli = vicinity::cli;
  cli::Globals globals;
  vicinity::Command program = cli::MakeProgram(globals);
  cli::AddImport(program, globals, [&](const cli::TerrainOptions& options) -> absl::Status {
    VIC_ASSIGN_OR_RETURN(const cli::ImportReport report, cli::ImportTerrain(globals, options));
    return cli::Print(globals.json ? report.json.Line() : report.text);
  });
  return program.Run(argc, argv);
}
