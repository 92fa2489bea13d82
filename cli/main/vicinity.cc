#include <string>
#include <vector>

#include "cli/commands/commands.h"
#include "cli/inspect/commands.h"
#include "cli/maintain/commands.h"
#include "cli/survey/commands.h"
#include "common/os.h"

namespace {

// Reading terrain and scenes is a program of its own, because loading GDAL takes longer than most commands
// do.
absl::Status RunImporter(std::vector<std::string> arguments) {
  arguments[0] = vicinity::os::FindProgram("vicinity-import");
  if (arguments[0].empty()) {
    return absl::NotFoundError("Cannot find vicinity-import. Put it beside this program or on PATH.");
  }
  return vicinity::os::ReplaceProcess(arguments);
}

}  // namespace

int main(int argc, char** argv) {
  namespace cli = vicinity::cli;
  cli::Globals globals;
  vicinity::Command program = cli::MakeProgram(globals);
  const auto hand_over = [&](const auto&) { return RunImporter({argv, argv + argc}); };
  vicinity::Command import = cli::AddImport(program, globals, hand_over);
  cli::AddImportScene(import, globals, hand_over);
  cli::AddImportObjects(import, globals);
  cli::AddImportAsset(import, globals);
  cli::AddRemove(program, globals);
  cli::AddApply(program, globals, hand_over);
  vicinity::Command exports = cli::AddExport(program, globals, hand_over);
  cli::AddExportScene(exports, globals, hand_over);
  cli::AddExportInstances(exports, globals);
  cli::AddGenerate(program, globals);
  cli::AddOverlay(program, globals);
  cli::AddInfo(program, globals);
  cli::AddAreas(program, globals);
  cli::AddStatus(program, globals);
  cli::AddTop(program, globals);
  cli::AddWhy(program, globals);
  cli::AddSurveyCommands(program, globals);
  cli::AddMetrics(program, globals);
  cli::AddProbe(program, globals);
  cli::AddTrace(program, globals);
  cli::AddFly(program, globals);
  cli::AddMaintainCommands(program, globals);
  cli::AddStop(program, globals);
  return program.Run(argc, argv);
}
