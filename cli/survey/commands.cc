#include "cli/survey/commands.h"

#include "cli/survey/each_command.h"

namespace vicinity::cli {

void AddSurveyCommands(Command& program, const Globals& globals) {
  AddMap(program, globals);
  AddBudget(program, globals);
}

}  // namespace vicinity::cli
